import pytest

from engine.errors import RulesError
from engine.rules import Rules


@pytest.mark.parametrize("name", ["\U0001f469\u200d\U0001f467", "Oma\u00a0M", "\u0645\u06cc\u200c\u0646\u0627", "Zoë"])
def test_player_name_is_accepted_unchanged(name):
    assert Rules(player_names=(name, "Other")).player_names[0] == name


@pytest.mark.parametrize("name", ["", "\u00a0\u200d", "a\nb", "a\x1b[2J", "a\u202eb", "a\ud800", "a" * 41, "OTHER "])
def test_invalid_or_duplicate_player_name_is_rejected(name):
    with pytest.raises(RulesError, match="name"):
        Rules(player_names=(name, "Other"))


@pytest.mark.parametrize(
    "fields", [{"guess_limit": 0}, {"guess_limit": 31}, {"game_count": 3}, {"answer_delay_seconds": float("nan")}]
)
def test_out_of_range_value_is_rejected(fields):
    with pytest.raises(RulesError, match=f"not {next(iter(fields.values()))}"):
        Rules(**fields)
