from wakepy import current_mode

from referee.capture.power import prevent_sleep


def test_display_and_system_sleep_are_inhibited_inside_the_block(monkeypatch):
    monkeypatch.setenv("WAKEPY_FAKE_SUCCESS", "1")
    with prevent_sleep():
        mode = current_mode()
        assert mode.active and mode.name == "keep.presenting"
    assert not mode.active


def test_platform_without_a_method_is_silent(monkeypatch, recwarn, capsys):
    monkeypatch.setenv("WAKEPY_FORCE_FAILURE", "1")
    with prevent_sleep():
        assert not current_mode().active
    assert not recwarn and capsys.readouterr() == ("", "")
