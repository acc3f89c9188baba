import click
import pytest

from referee.cli.console import execute_line


@pytest.mark.parametrize(
    ("line", "expected_name"),
    [
        ("check", "checked"),
        (" FIX 1 2 Blue ", "correction"),
        ("keys 1 1 0", "correction"),
        ("count", "hint"),
        ("undo", "undo"),
        ("again", "again"),
        ("settle", "settled"),
        ("code", "code_told"),
        ("reveal", "game_over"),
        ("match", "new_game"),
    ],
)
def test_a_typed_request_reaches_the_match(start_session, monkeypatch, line, expected_name):
    monkeypatch.setattr(click, "prompt", lambda *_, **__: "yellow blue green red")
    monkeypatch.setattr(click, "confirm", lambda *_, **__: True)
    driver = start_session()
    driver.play_rows("rgby", "rgww")
    call_count = len(driver.calls)
    execute_line(driver.session, line)
    assert expected_name in [call.name for call in driver.calls[call_count:]]


@pytest.mark.parametrize(
    ("line", "expected_text"),
    [
        ("fix 99 1 red", "rows 1 to 8"),
        ("yes", "No question"),
        ("keys 1 " + "9" * 5000 + " 0", "Type a request"),
        ("", "Type a"),
    ],
    ids=["row", "question", "number", "empty"],
)
def test_an_invalid_request_gets_a_message(start_session, capsys, line, expected_text):
    execute_line(start_session().session, line)
    assert expected_text in capsys.readouterr().err
