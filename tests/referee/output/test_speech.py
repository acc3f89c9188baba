import shutil
import sys
import wave
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest

from referee.output import speech
from referee.output.speech import Speaker
from referee.output.speech_worker import select_english_voice


def speak_texts(texts, output_directory):
    failures = []
    speaker = Speaker(failures.append, output_directory)
    for text in texts:
        speaker.speak_text(text)
    speaker.close()
    return failures


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="espeak-ng is not installed")
def test_consecutive_utterances_reach_their_sound_files(tmp_path):
    assert speak_texts(["Row one.", "Cracked in three guesses! Three points to <Player 1>."], tmp_path) == []
    durations = []
    for number in (1, 2):
        with wave.open(str(tmp_path / f"{number}.wav")) as sound:
            samples = np.frombuffer(sound.readframes(sound.getnframes()), np.int16)
            durations.append(len(samples) / sound.getframerate())
            assert samples.max() > 3000
    assert 0.3 < durations[0] < durations[1]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux needs aplay")
def test_missing_audio_player_is_reported_once(monkeypatch):
    monkeypatch.setenv("PATH", "")
    failures = speak_texts(["One.", "Two."], None)
    assert len(failures) == 1 and "espeak-ng" in failures[0]


def test_failed_utterance_is_retried_and_speech_continues(tmp_path, monkeypatch):
    fake_worker = """
import json, pathlib, sys
text, path = json.load(sys.stdin)
is_retry = pathlib.Path(path).exists()
is_spoken = text == "normal" or (text == "busy once" and is_retry)
pathlib.Path(path).write_text(text if is_spoken else "")
sys.exit(not is_spoken)
"""
    monkeypatch.setattr(speech, "_WORKER_COMMAND", (sys.executable, "-S", "-c", fake_worker))
    failures = speak_texts(["busy once", "failing", "failing", "normal"], tmp_path)
    assert [path.read_text() for path in sorted(tmp_path.glob("*.wav"))] == ["busy once", "", "", "normal"]
    assert len(failures) == 1


@pytest.mark.parametrize(
    "languages, current_voice, expected_voice",
    [
        ({"Hedda": "de-DE", "Zira": "en-US"}, "Hedda", "Zira"),
        ({"Albert": "en_US", "Anna": "de_DE", "Samantha": "en_US"}, "Anna", "Samantha"),
        ({"Karen": "en_AU", "Samantha": "en_US"}, "Karen", None),
        ({"Hedda": "de-DE", "Other": None}, "Hedda", None),
    ],
)
def test_english_voice_replaces_only_a_non_english_one(languages, current_voice, expected_voice):
    voices = [SimpleNamespace(id=name, name=name, languages=[language]) for name, language in languages.items()]
    engine = Mock(getProperty={"voices": voices, "voice": current_voice}.get)
    select_english_voice(engine)
    assert [call.args[1] for call in engine.setProperty.call_args_list] == [expected_voice] * bool(expected_voice)
