"""The application: pictures and cameras in; calls out, by voice, page and terminal."""
