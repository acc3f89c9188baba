from collections import Counter
from itertools import product

from hypothesis import given
from hypothesis import strategies as st

from engine.hints import Hint, compute_hint
from engine.rows import Row
from engine.rules import Rules
from engine.scoring import Feedback, score_guess

DIGITS = tuple("123456")


def test_strategy_matches_knuths_published_totals():
    def list_depths(rows, secrets):
        guess = compute_hint(rows, 4, Rules(), DIGITS).guess
        for keys in {score_guess(guess, secret) for secret in secrets}:
            remaining = [secret for secret in secrets if score_guess(guess, secret) == keys]
            yield from (
                [len(rows) + 1] if keys.exact == 4 else list_depths([*rows, Row(guess, keys, "final")], remaining)
            )

    depths = list(list_depths([], list(product(DIGITS, repeat=4))))
    assert compute_hint([], 4, Rules(), DIGITS).guess == tuple("1122")
    assert (sum(depths), max(depths)) == (5801, 5)


@given(st.lists(st.tuples(*[st.sampled_from("abcd")] * 3), min_size=2, max_size=3), st.booleans())
def test_hint_matches_brute_force(codes, allow_repeats):
    secret, *guesses = codes
    rows = [Row(guess, score_guess(guess, secret), "final") for guess in guesses]
    all_codes = list(product("abcd", repeat=3))
    legal_codes = [code for code in all_codes if allow_repeats or len(set(code)) == 3]
    remaining = [code for code in legal_codes if all(score_guess(row.guess, code) == row.keys for row in rows)]

    def rank_guess(guess):
        return max(Counter(score_guess(guess, code) for code in remaining).values()), guess not in remaining, guess

    hint = compute_hint(rows, 3, Rules(allow_repeats=allow_repeats), tuple("abcd"))
    assert (hint.code_count, hint.guess) == (len(remaining), min(all_codes, key=rank_guess) if remaining else None)


def test_hint_without_edition_uses_played_colors_only():
    hint = compute_hint([Row(("red", "blue", "green", "red"), Feedback(1, 0), "final")], 4, Rules())
    assert set(hint.guess) <= {"red", "blue", "green"}
    assert hint.assumed_color_count == 6


def test_hint_has_no_guess_if_only_unplayed_colors_remain():
    assert compute_hint([Row(tuple("aabb"), Feedback(0, 0), "final")], 4, Rules()) == Hint(256, None, False, 6)


def test_hint_allows_more_colors_than_default():
    rows = [Row(tuple(guess), Feedback(0, 0), "final") for guess in ("abcd", "eeff")]
    assert compute_hint(rows, 4, Rules()) == Hint(1, None, False, 7)


def test_hint_ignores_pending_answer():
    assert compute_hint([Row(tuple("1122"), Feedback(1, 0), "pending")], 4, Rules(), DIGITS).code_count == 1296


def test_hint_flags_only_remaining_code():
    hint = compute_hint([Row(tuple("1122"), Feedback(0, 4), "final")], 4, Rules(), DIGITS)
    assert hint.is_only_code and hint.guess == tuple("2211")
