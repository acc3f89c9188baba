import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from referee.cli import main

CRACKED_GAME = [
    "red,red,blue,red 0 1",
    "black,blue,white,blue 1 1",
    "green,blue,blue,yellow 1 2",
    "blue,blue,yellow,yellow 4 0",
]
FAIR_ROWS = ["black yellow yellow white 0 1", "black yellow green green 2 0", "green black yellow green 1 1"]
FAIR_SECRET = "white,red,green,green"


def run_command(*arguments, stdin=None):
    return CliRunner().invoke(main, list(map(str, arguments)), input=stdin, catch_exceptions=False)


def run_check(*arguments, stdin=None):
    return json.loads(run_command("check", *arguments, "--json", stdin=stdin).stdout)


def get_outcome(*arguments, stdin=None):
    verdict = run_check(*arguments, stdin=stdin)["verdict"]
    return verdict["status"], verdict["rows"]


@pytest.mark.parametrize("secret", ["red,green,blue,blue", "Red Green BLUE blue", " red, green, blue, blue "])
def test_score_prints_counts(secret):
    result = run_command("score", secret, "red,blue,green,white", "--json")
    assert json.loads(result.stdout) == {"exact": 1, "misplaced": 2}


def test_score_imports_no_heavy_library():
    script = "import sys, referee.cli.score; print({'cv2', 'numpy', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("arguments", "exit_code", "expected"),
    [
        (["score", "red,red,red", "red,red,red,red"], 2, "has 3 pegs"),
        (["score", "b,b,r,r", "red,red,red,red"], 2, "more than one color"),
        (["check", "absent.txt"], 1, "Cannot open absent.txt"),
        (["check", "my games/game 1.csv"], 1, "Cannot open"),
        (["check", "RGBY", "2", "1"], 2, "in quotes"),
        (["check", "RGBY 2 1", "--secret", "red,red"], 2, "--secret"),
        (["check", "RGBY 2 1", "--secret", "red,red,red"], 1, "has 3 pegs"),
    ],
)
def test_error_names_cause(arguments, exit_code, expected):
    result = run_command(*arguments)
    assert result.exit_code == exit_code and expected in result.stderr


@pytest.mark.parametrize(("content", "expected"), [("RGBY 2 1".encode("utf-16"), "UTF-8"), (b"x" * 100_001, "limit")])
def test_unusable_bytes_are_rejected(content, expected):
    assert expected in run_command("check", stdin=content).stderr


@pytest.mark.parametrize("row", ["RGBY 2b 1w", "RGBY 2 black 1 white", "RGBY BBW", "RGBY (2,1)", "RGBY 2-1"])
def test_single_argument_is_row(row):
    expected = {"guess": ["red", "green", "blue", "yellow"], "exact": 2, "misplaced": 1, "answered": True}
    assert run_check(row)["rows"] == [expected]


@pytest.mark.parametrize("row", ["red,green,blue,yellow", "red green blue yellow", "RGYY", "rgyy", "1122"])
def test_single_unanswered_row_is_not_taken_for_file(row):
    assert run_check(row)["rows"][0]["answered"] is False


@pytest.mark.parametrize("prefix", ["- ", "{}.", "{}\t"])
def test_file_with_title_and_row_prefixes(prefix, tmp_path):
    lines = [prefix.format(number) + row for number, row in enumerate(FAIR_ROWS, 1)]
    (tmp_path / "game").write_text("\r\n".join(["Game 1", *lines]), "utf-8-sig")
    document = run_check(tmp_path / "game", "--secret", FAIR_SECRET)
    assert (len(document["rows"]), document["verdict"]["status"]) == (3, "fair")
    assert "Line 1" in document["notes"][0]


def test_digit_colors():
    arguments = ("1 2 3 4 2 2", "5 6 5 6 1 1", "--colors", "1,2,3,4,5,6")
    assert get_outcome(*arguments) == ("contradiction", [1, 2])
    [mistake] = run_check(*arguments, "--secret", "1,2,4,3")["verdict"]["mistakes"]
    assert (mistake["row"], mistake["correct"]) == (2, {"exact": 0, "misplaced": 0})
    assert "Check row one or two" in run_command("check", *arguments).stdout


def test_cracked_game_proves_its_code():
    assert get_outcome(*CRACKED_GAME) == ("wrong_keys", [3])
    assert "The blue in hole two is in the right place" in run_command("check", *CRACKED_GAME).stdout


def test_reason_for_uncracked_secret_needs_reveal():
    arguments = ("check", *CRACKED_GAME[:3], "--secret", "blue,blue,yellow,yellow")
    assert "right place" not in run_command(*arguments).stdout
    assert "right place" in run_command(*arguments, "--reveal").stdout


def test_reversed_secret_accuses_nobody():
    assert get_outcome(*FAIR_ROWS, "--secret", "green,green,red,white") == ("other_way_round", [])


def test_repeated_color_is_foul():
    verdict = run_check(*FAIR_ROWS, "--secret", FAIR_SECRET, "--no-repeats")["verdict"]
    assert (verdict["status"], verdict["rule"]) == ("illegal_code", "repeats")


def test_blank_in_secret_is_foul_unless_allowed():
    arguments = (FAIR_ROWS[0], "--secret", "white,blank,green,green")
    run_command("rules", "--no-blanks")
    assert get_outcome(*arguments) == ("illegal_code", [])
    assert get_outcome(*arguments, "--blanks") == ("fair", [])


def test_bare_row_before_answered_row_accuses_nobody():
    assert get_outcome("blue blue blue blue", FAIR_ROWS[0], "--secret", FAIR_SECRET) == ("fair", [])
    assert get_outcome("red blue blue blue", FAIR_ROWS[0], "--secret", FAIR_SECRET) == ("unsure", [1])


def test_default_edition_applies_only_if_colors_fit():
    run_command("editions", "use", "parker")
    assert run_check("RGBY 1 0")["notes"] == []
    assert "edition 'parker'" in run_check("red,white,red,red 1 0")["notes"][0]
