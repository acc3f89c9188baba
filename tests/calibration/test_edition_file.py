import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibration.editions.edition import PRESETS, Edition, KeyColor, Keys, PegColor
from calibration.editions.edition_file import parse_edition, serialize_edition
from calibration.errors import EditionError
from tests.support import STORED

HEX = st.binary(min_size=3, max_size=3).map(lambda value: f"#{value.hex()}")
NAMES = st.lists(
    st.text("abcñöжй红 ", min_size=1, max_size=9).map(lambda s: " ".join(s.split())).filter(bool),
    min_size=2,
    max_size=10,
    unique=True,
)


@given(NAMES, HEX, st.booleans())
def test_an_edition_survives_its_file(names, rgb, swapped):
    edition = Edition(
        "x", tuple(PegColor(name, rgb) for name in names), Keys().swapped if swapped else None, 4, 10, rgb
    )
    assert parse_edition(serialize_edition(edition), "x") == edition


@pytest.mark.parametrize("name", PRESETS)
def test_presets_can_be_passed_on(name):
    assert parse_edition(serialize_edition(PRESETS[name]), name) == PRESETS[name]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_format_1_opens_however_an_editor_saved_it(encoding):
    text = (STORED / "format1.edition.json").read_text("utf-8").replace("\n", "\r\n")
    edition = parse_edition(text.encode(encoding), "ours")
    assert edition.color_names == ("rot", "grün", "blau", "gelb", "weiß", "schwarz")
    assert edition.keys.misplaced == KeyColor("weiß", "white")
    assert (edition.hole_count, edition.row_count) == (4, 10)


@pytest.mark.parametrize(
    "change, cause",
    [
        ({"format": 2}, "newer referee"),
        ({"holes": 9}, "holes"),
        ({"board_rgb": "brown"}, "board_rgb"),
        ({"board_rgb": None}, "every color, or for none"),
        ({"colors": [{"name": "red", "rgb": "#ff0000"}] * 2}, "given twice"),
        ({"colours": []}, "colours"),
    ],
)
def test_a_damaged_edition_names_its_fault(change, cause):
    content = json.loads((STORED / "format1.edition.json").read_bytes()) | change
    with pytest.raises(EditionError, match=cause):
        parse_edition(json.dumps(content).encode(), "ours")


@given(st.binary(max_size=60))
def test_junk_is_refused_in_words(content):
    with pytest.raises(EditionError, match="ours"):
        parse_edition(content, "ours")


def test_letter_case_and_padding_of_fixed_words_do_not_matter():
    content = (STORED / "format1.edition.json").read_bytes()
    typed = content.replace(b'"looks": "red"', b'"looks": " Red"').replace(b"#a5302d", b"#A5302D ")
    assert typed != content
    assert parse_edition(typed, "ours") == parse_edition(content, "ours")


def test_a_legacy_encoding_is_refused_with_the_remedy():
    with pytest.raises(EditionError, match="Save it as UTF-8"):
        parse_edition((STORED / "format1.edition.json").read_text("utf-8").encode("cp1252"), "ours")


def test_a_format_1_file_is_written_back_unchanged():
    content = (STORED / "format1.edition.json").read_bytes()
    assert json.loads(serialize_edition(parse_edition(content, "ours"))) == json.loads(content)


def test_editions_load_without_numpy():
    script = "import sys, calibration.editions.edition_file, referee.storage.editions; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
