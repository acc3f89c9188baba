"""A brute-force oracle for verdicts and proofs, and seeded random games. It shares no logic with `engine`."""

import random
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from engine.proof.steps import UNPLAYED_COLOR, Fact, Proof
from engine.rules import Rules
from engine.scoring import BLANK, Code, Feedback
from engine.verdict import Row, Verdict

COLORS = ("red", "green", "blue", "yellow", "orange", "purple", "pink", "brown", "teal", "grey")

type Mask = NDArray[np.bool_]


def compute_feedback(guess: Code, secret: Code) -> Feedback:
    exact = sum(left == right for left, right in zip(guess, secret, strict=True))
    return Feedback(exact, sum(min(guess.count(color), secret.count(color)) for color in set(guess)) - exact)


@dataclass(frozen=True, slots=True)
class Game:
    rows: tuple[Row, ...]
    secret: Code | None
    rules: Rules
    color_names: tuple[str, ...]


@lru_cache(maxsize=4)
def _enumerate_codes(hole_count: int, color_count: int) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
    """The color index of each hole, and the peg count of each color, with one column per code."""
    codes = np.indices((color_count,) * hole_count, np.int8).reshape(hole_count, -1)
    return codes, np.stack([(codes == index).sum(axis=0, dtype=np.int8) for index in range(color_count)])


class Oracle:
    """Tests every code. Without `color_names`, it adds one unplayed color per hole if repeats are forbidden."""

    def __init__(self, game: Game) -> None:
        self._game = game
        hole_count = len(game.rows[0].guess)
        played_colors = sorted({color for row in game.rows for color in row.guess} - {BLANK})
        self._colors = [*(game.color_names or played_colors), *[BLANK] * game.rules.allow_blanks]
        unplayed_count = 1 if game.rules.allow_repeats else max(1, min(hole_count, len(COLORS) - len(played_colors)))
        color_count = len(self._colors) + (0 if game.color_names else unplayed_count)
        self._codes, self._counts = _enumerate_codes(hole_count, color_count)
        self._is_distinct = self._counts.max(axis=0) <= 1
        self._is_legal = self._is_distinct | game.rules.allow_repeats

    def _score_codes(self, guess: Code) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
        indices = [self._colors.index(color) for color in guess]
        exact = (self._codes == np.array(indices, np.int8)[:, None]).sum(axis=0, dtype=np.int8)
        total = np.sum([np.minimum(self._counts[i], indices.count(i)) for i in set(indices)], axis=0, dtype=np.int8)
        return exact, total - exact

    def _match_row(self, row_number: int) -> Mask:
        row = self._game.rows[row_number - 1]
        assert row.keys is not None
        exact, misplaced = self._score_codes(row.guess)
        return np.asarray((exact == row.keys.exact) & (misplaced == row.keys.misplaced))

    def _match_fact(self, fact: Fact) -> Mask:
        indices = (
            list(range(len(self._colors), len(self._counts)))
            if fact.color == UNPLAYED_COLOR
            else [self._colors.index(fact.color)]
        )
        if fact.relation in ("in_hole", "not_in_hole"):
            return np.isin(self._codes[fact.value - 1], indices, invert=fact.relation == "not_in_hole")
        counts = self._counts[indices].sum(axis=0)
        return np.asarray(counts >= fact.value if fact.relation == "at_least" else counts <= fact.value)

    def compute_verdict(self) -> tuple[str, tuple[int, ...]]:
        """The status and rows, for a game in which every row is answered."""
        rows, rules = self._game.rows, self._game.rules
        secret = self._game.secret or (rows[-1].guess if rows[-1].keys == Feedback(len(rows[-1].guess), 0) else None)
        numbers = range(1, len(rows) + 1)
        if secret:
            wrong_rows = tuple(n for n, row in enumerate(rows, 1) if compute_feedback(row.guess, secret) != row.keys)
            status = "wrong_keys" if wrong_rows else "fair"
            fits_reversed = all(compute_feedback(row.guess, secret[::-1]) == row.keys for row in rows)
            if wrong_rows and self._game.secret and fits_reversed:
                status, wrong_rows = "other_way_round", ()
            has_repeat, has_blank = len(set(secret)) < len(secret), BLANK in secret
            is_illegal = (has_repeat and not rules.allow_repeats) or (has_blank and not rules.allow_blanks)
            return "illegal_code" if is_illegal else status, wrong_rows
        masks = {number: self._match_row(number) & self._is_legal for number in numbers}
        if impossible_rows := tuple(number for number in numbers if not masks[number].any()):
            return "contradiction", impossible_rows
        for size in range(len(rows)):
            removals = [
                removed
                for removed in combinations(numbers, size)
                if np.all([masks[number] for number in numbers if number not in removed], axis=0).any()
            ]
            if removals:
                return "contradiction" if size else "possible", tuple(sorted({n for item in removals for n in item}))
        raise AssertionError("A row that is possible alone fits some code.")

    def verify_repairs(self, verdict: Verdict) -> None:
        masks = {number: self._match_row(number) for number in range(1, len(self._game.rows) + 1)}
        expected = set()
        for number, row in enumerate(self._game.rows, 1):
            fitting = np.all([self._is_legal, *(mask for other, mask in masks.items() if other != number)], axis=0)
            exact, misplaced = self._score_codes(row.guess)
            pairs = zip(exact[fitting].tolist(), misplaced[fitting].tolist(), strict=True)
            expected |= {(number, Feedback(*pair)) for pair in set(pairs)}
        assert {(item.row_number, keys) for item in verdict.repairs for keys in item.alternatives} == expected

    def verify_proof(self, proof: Proof) -> None:
        """Each step must follow from only the rows and premises that it cites, and each premise must be in scope."""
        facts: set[Fact] = set()
        facts_before_cases: set[Fact] | None = None
        assumed = np.zeros_like(self._is_legal)
        for previous_step, step in zip((None, *proof.steps), proof.steps, strict=False):
            conclusions = [self._match_fact(fact) for fact in step.conclusions]
            if step.kind == "assumption":
                assert facts_before_cases is None
                facts_before_cases, [assumed] = set(facts), conclusions
            elif step.kind == "alternative":
                assert facts_before_cases is not None and previous_step and previous_step.is_contradiction
                assert np.array_equal(conclusions, [~assumed])
                facts, facts_before_cases = facts_before_cases, None
            else:
                assert facts.issuperset(step.premises), step
                assert not (step.uses_no_repeats and self._game.rules.allow_repeats), step
                masks = [*map(self._match_row, step.row_numbers), *map(self._match_fact, step.premises)]
                fitting = np.all([self._is_distinct | (not step.uses_no_repeats), *masks], axis=0)
                violating = fitting & ~np.all(conclusions, axis=0) if conclusions else fitting
                assert not violating.any(), step
            facts = set() if step.is_contradiction else facts | set(step.conclusions)
        assert proof.steps[-1].is_contradiction and facts_before_cases is None


def corrupt_feedback(generator: random.Random, correct: Feedback, hole_count: int) -> Feedback:
    """One key peg added, omitted or of the wrong color."""
    changes = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, -1), (-1, 1)]
    candidates = [Feedback(correct.exact + exact, correct.misplaced + misplaced) for exact, misplaced in changes]
    return generator.choice([c for c in candidates if min(c.exact, c.misplaced) >= 0 and c.total <= hole_count])


def generate_game(seed: int, max_code_count: int) -> Game:
    """A random size, house rules and box, with zero to two wrong answers and sometimes a known secret."""
    generator = random.Random(seed)
    rules = Rules(allow_repeats=generator.random() < 0.7, allow_blanks=generator.random() < 0.25)
    sizes = [(holes, colors) for holes in range(3, 7) for colors in range(2, 11) if colors**holes <= max_code_count]
    hole_count, color_count = generator.choice([s for s in sizes if rules.allow_repeats or s[1] >= s[0]])
    pegs = [*COLORS[:color_count], *[BLANK] * rules.allow_blanks]
    is_distinct = not rules.allow_repeats and generator.random() < 0.9
    secret = tuple(generator.sample(pegs, hole_count) if is_distinct else generator.choices(pegs, k=hole_count))
    guesses = [tuple(generator.choices(pegs, k=hole_count)) for _ in range(generator.randint(1, 10))]
    guesses += [secret] * (generator.random() < 0.1)
    answers = [compute_feedback(guess, secret) for guess in guesses]
    for _ in range(generator.choice([0, 1, 1, 1, 2])):
        index = generator.randrange(len(answers))
        answers[index] = corrupt_feedback(generator, answers[index], hole_count)
    rows = tuple(Row(guess, keys, "final") for guess, keys in zip(guesses, answers, strict=True))
    given_secret = generator.choices([None, secret, secret[::-1]], [16, 3, 1])[0]
    return Game(rows, given_secret, rules, COLORS[:color_count] if generator.random() < 0.6 else ())


def verify_verdict(game: Game, verdict: Verdict) -> None:
    oracle = Oracle(game)
    assert (verdict.status, verdict.rows) == oracle.compute_verdict()
    if verdict.status == "contradiction":
        assert verdict.proof is not None
        oracle.verify_proof(verdict.proof)
        oracle.verify_repairs(verdict)
