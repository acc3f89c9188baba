"""Speaks one utterance and exits. Standard input is a JSON pair: the text, and a WAV file's path or null."""

import json
import re
import sys
from contextlib import suppress

import pyttsx3

WORDS_PER_MINUTE = 165
UTTERANCE_NAME = "call"
PREFERRED_VOICE_NAMES = ("Samantha", "Daniel", "Alex", "English (Great Britain)")
"""macOS lists novelty voices first, and eSpeak regional ones."""

# SAPI 5 reports "en-US", macOS "en_US" and eSpeak "en-us".
_ENGLISH_LANGUAGE = re.compile(r"en([-_].*)?")


def select_english_voice(engine: pyttsx3.Engine) -> None:
    """Keep the system's voice if it is English, or if no other is."""
    voices = [
        voice
        for voice in engine.getProperty("voices")
        if any(_ENGLISH_LANGUAGE.fullmatch(str(language)) for language in voice.languages)
    ]
    if voices and engine.getProperty("voice") not in [voice.id for voice in voices]:
        engine.setProperty("voice", min(voices, key=lambda voice: voice.name not in PREFERRED_VOICE_NAMES).id)


def main() -> None:
    engine = pyttsx3.init()
    # The drivers raise platform-specific errors for voices with unusual attributes. Any voice is better than none.
    with suppress(Exception):
        select_english_voice(engine)
    engine.setProperty("rate", WORDS_PER_MINUTE)
    # pyttsx3 runs commands from a queue, and reports their errors by utterance name instead of raising them.
    failed_names: list[str | None] = []
    engine.connect("error", lambda name, **_: failed_names.append(name))
    text, output_path = json.loads(sys.stdin.buffer.read() or '["", null]')
    # Voices parse angle and square brackets as markup, and players' names may contain them.
    text = re.sub(r"[<>\[\]]", " ", text)
    if text:
        if output_path:
            engine.save_to_file(text, output_path, UTTERANCE_NAME)
        else:
            engine.say(text, UTTERANCE_NAME)
        engine.runAndWait()
    sys.exit(UTTERANCE_NAME in failed_names)


if __name__ == "__main__":
    main()
