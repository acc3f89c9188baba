"""The running referee: commands and frames in, one public view out."""
