from click.testing import CliRunner

from calibration.drafts.learning import learn_from_board
from calibration.editions.edition import Edition
from referee.cli.draft_prompts import prompt_for_edits
from tests.calibration.boards import create_detection


def answer_prompts(*answers):
    """The board's colors are red, green, blue, yellow, white and black, with 4, 3, 2, 2, 2 and 3 pegs."""
    with CliRunner().isolation("\n".join(answers) + "\n"):
        draft = prompt_for_edits(learn_from_board(create_detection(), Edition()), asks_keys=False)
    return {color.name: len(color.peg_indices) for color in draft.colors}


def test_an_earlier_name_merges_and_a_slash_splits():
    counts = answer_prompts("rot", "", "Rot", "/", "lemon", "amber", "", "", "")
    assert counts == {"rot": 6, "green": 3, "lemon": 1, "amber": 1, "white": 2, "black": 3}


def test_two_proposed_names_can_be_exchanged():
    assert list(answer_prompts("green", "red", "", "", "", "", "").items())[:2] == [("green", 4), ("red", 3)]


def test_an_invalid_answer_is_asked_again_and_missing_colors_are_added():
    counts = answer_prompts("blank", "-", "rot", "", "", "", "", "", "pink", "lila", "purple", "")
    assert (counts["rot"], counts["pink"], counts["lila"], len(counts)) == (4, 0, 0, 8)
