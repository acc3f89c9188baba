import json
import shutil

import cv2
import pytest

from referee.storage.editions import get_edition_path, load_edition
from tests.support import SAMPLES, STORED, list_rows, load_sample, load_truth, run_cli, run_json

PHOTO, GAME_PHOTO, OTHER_PHOTO = (SAMPLES / f"{name}.jpg" for name in ("calibrate", "classic", "super-warm"))
GERMAN = {"red": "rot", "green": "grün", "blue": "blau", "yellow": "gelb", "white": "weiß", "black": "schwarz"}
NAMES = ",".join(GERMAN.values())
GERMAN_ROWS = [([GERMAN[peg] for peg in guess], *keys) for guess, *keys in list_rows(load_truth("classic"))]
GERMAN_SECRET = ",".join(GERMAN[peg] for peg in load_truth("classic")["secret"])


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setattr("click.testing._NamedTextIOWrapper.isatty", lambda self: True)


def add_released_edition(name="ours"):
    assert run_cli("editions", "add", STORED / "format1.edition.json", name).exit_code == 0


def test_a_calibration_under_a_warm_lamp_names_a_daylight_board_and_becomes_the_default():
    assert run_cli("calibrate", PHOTO, "--colors", NAMES, "--save", "Omas Spiel").exit_code == 0
    [reading] = run_json("read", GAME_PHOTO)
    assert (list_rows(reading), reading["edition"], reading["notes"]) == (GERMAN_ROWS, "Omas Spiel", [])
    assert "* Omas Spiel" in run_cli("editions").stdout


def test_an_edition_that_the_first_release_saved_names_a_board_under_another_light():
    [reading] = run_json("read", GAME_PHOTO, "--edition", STORED / "format1.edition.json")
    assert list_rows(reading) == GERMAN_ROWS


def test_a_file_is_in_format_1_and_never_becomes_the_default(tmp_path):
    [result] = run_json("calibrate", PHOTO, "--colors", NAMES, "--save", path := tmp_path / "set.json")
    document = json.loads(path.read_bytes())
    assert document.keys() == json.loads((STORED / "format1.edition.json").read_bytes()).keys()
    assert document.pop("format") == 1
    assert result == {"name": str(path), **document, "warnings": []}
    assert (document["holes"], document["rows"]) == (4, 10)
    assert "*" not in run_cli("editions").stdout


def test_a_game_is_enough_and_its_colors_are_named_at_the_prompt(terminal):
    seen = list(dict.fromkeys(peg for row in load_truth("classic")["rows"] for peg in row["guess"]))
    missing = [f"{GERMAN[name]}\n{name}" for name in GERMAN if name not in seen]
    answers = [*(GERMAN[name] for name in seen), *missing, "", "white"]
    assert run_cli("calibrate", GAME_PHOTO, stdin="\n".join(answers) + "\n").exit_code == 0
    edition = load_edition("my set")
    assert (set(edition.color_names), edition.keys.exact.looks) == (set(GERMAN.values()), "white")
    assert run_json("read", PHOTO)[0]["rows"][0]["guess"] == list(GERMAN.values())[:4]


def test_a_script_must_state_the_colors_that_a_game_lacks():
    result = run_cli("calibrate", GAME_PHOTO)
    assert (result.exit_code, "--missing" in result.stderr) == (1, True)
    run_cli("calibrate", GAME_PHOTO, "--missing", "rot=red")
    assert load_edition("my set").color_names[-1] == "rot"


@pytest.mark.parametrize("keys", ["white,red", "white,black", "weiß,rot"])
def test_the_pale_key_peg_can_mean_exact(keys):
    run_cli("calibrate", PHOTO, "--keys", keys)
    [reading] = run_json("read", GAME_PHOTO)
    assert list_rows(reading) == [
        (guess, misplaced, exact) for guess, exact, misplaced in list_rows(load_truth("classic"))
    ]


def test_a_video_is_calibrated_from(tmp_path):
    image = load_sample("calibrate")
    writer = cv2.VideoWriter(str(tmp_path / "pegs.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 10, image.shape[1::-1])
    for _ in range(25):
        writer.write(image)
    writer.release()
    run_cli("calibrate", tmp_path / "pegs.avi", "--colors", NAMES, "--save", "ours")
    assert load_edition("ours").color_names == tuple(GERMAN.values())


def test_a_dark_picture_is_refused_and_the_saved_edition_is_untouched(tmp_path):
    add_released_edition()
    content = get_edition_path("ours").read_bytes()
    cv2.imwrite(str(tmp_path / "dark.png"), load_sample("calibrate") // 5)
    result = run_cli("calibrate", tmp_path / "dark.png", "--colors", NAMES, "--save", "ours", "--overwrite")
    assert (result.exit_code, "too dark" in result.stderr) == (1, True)
    assert get_edition_path("ours").read_bytes() == content


def test_a_script_replaces_an_edition_only_with_overwrite_and_can_restore_it():
    add_released_edition()
    content, arguments = get_edition_path("ours").read_bytes(), ("calibrate", PHOTO, "--save", "Ours")
    result = run_cli(*arguments)
    assert (result.exit_code, "--overwrite" in result.stderr) == (1, True)
    assert run_cli(*arguments, "--overwrite").exit_code == 0
    assert get_edition_path("ours").read_bytes() != content
    run_cli("editions", "restore", "ours")
    assert get_edition_path("ours").read_bytes() == content


@pytest.mark.parametrize("answer, expected_name", [("n", "rot"), ("y", "red")])
def test_a_terminal_is_asked_before_an_edition_is_replaced(terminal, answer, expected_name):
    add_released_edition()
    run_cli("calibrate", PHOTO, "--colors", ",".join(GERMAN), "--save", "ours", stdin=f"{answer}\n")
    assert load_edition("ours").color_names[0] == expected_name


def test_each_photo_is_read_with_the_edition_that_it_shows():
    add_released_edition()
    assert run_cli("calibrate", OTHER_PHOTO, "--save", "big", "--missing", "none").exit_code == 0
    game, other = run_json("read", GAME_PHOTO, OTHER_PHOTO)
    assert (list_rows(game), game["notes"]) == (GERMAN_ROWS, ["This is your set 'ours'."])
    assert (list_rows(other), other["edition"]) == (list_rows(load_truth("super-warm")), "big")
    assert run_json("read", GAME_PHOTO, "--secret", GERMAN_SECRET)[0]["verdict"]["status"] == "fair"
    assert "* big" in run_cli("editions").stdout


def test_two_matching_editions_raise_a_question_and_none_turns_recognition_off():
    add_released_edition("one")
    add_released_edition("two")
    [reading] = run_json("read", GAME_PHOTO)
    assert reading["edition"] is None
    assert reading["notes"][0].startswith("Is this your set 'one' or 'two'?")
    run_cli("editions", "use", "none")
    assert run_json("read", GAME_PHOTO)[0]["notes"] == []


def test_a_code_in_the_names_of_an_edition_that_does_not_fit_accuses_nobody(tmp_path):
    document = json.loads((STORED / "format1.edition.json").read_bytes()) | {"holes": 5}
    (path := tmp_path / "set.json").write_text(json.dumps(document))
    [reading] = run_json("read", GAME_PHOTO, "--edition", path, "--secret", GERMAN_SECRET)
    assert reading["verdict"]["status"] == "unsure"
    assert "does not look like" in reading["notes"][0]


def test_editions_are_shown_passed_on_removed_and_restored(tmp_path):
    add_released_edition()
    run_cli("editions", "export", "ours", tmp_path / "gift.json")
    run_cli("editions", "remove", "ours")
    assert "ours" not in run_cli("editions").stdout
    run_cli("editions", "add", shutil.copy(tmp_path / "gift.json", tmp_path / "Gift.edition.json"))
    assert "grün" in run_cli("editions", "show", "gift").stdout
    assert "already an edition 'Gift'" in run_cli("editions", "add", tmp_path / "gift.json").stderr
    run_cli("editions", "restore", "ours")
    assert load_edition("ours").colors == load_edition("gift").colors
