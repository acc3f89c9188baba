from dataclasses import replace

import pytest

from calibration.editions.edition import PRESETS, KeyColor, Keys
from calibration.naming.recognition import Recognition, recognize_edition
from tests.calibration.boards import DAYLIGHT, GAME, GREY_BOARD, LAMPLIGHT, create_detection, create_edition

OURS = create_edition()
OTHERS = [
    create_edition(name="other board", board=GREY_BOARD),
    create_edition(("red", "green", "purple", "yellow", "white", "pink"), name="other pegs"),
    create_edition(name="other rows", row_count=12),
    create_edition(name="other key pegs", keys=Keys(KeyColor("red", "red"))),
    replace(OURS, name="other holes", hole_count=5),
    PRESETS["invicta"],
]


@pytest.mark.parametrize("light", [DAYLIGHT, LAMPLIGHT])
def test_any_one_difference_tells_two_sets_apart(light):
    detection = create_detection(GAME, "black white black black", light=light)
    assert recognize_edition(detection, [*OTHERS, OURS]) == Recognition((OURS,), is_certain=True)


@pytest.mark.parametrize("other", OTHERS, ids=lambda edition: edition.name)
def test_a_set_that_is_not_saved_is_not_taken_for_another(other):
    assert not recognize_edition(create_detection(GAME, "black white black black"), [other]).is_certain


def test_two_calibrations_of_one_set_are_both_candidates():
    recognition = recognize_edition(create_detection(), [OURS, replace(OURS, name="again")])
    assert len(recognition.candidates) == 2
    assert not recognition.is_certain


def test_the_secret_has_no_influence():
    assert recognize_edition(create_detection(secret="purple pink purple pink"), [OTHERS[1], OURS]).candidates == (
        OURS,
    )
