"""Formats a proof as sentences, one per step. Rows and holes are digits, to set them apart from the counts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

from engine.deduction import Clue
from engine.proof.steps import Proof, ProofStep
from engine.scoring import Code
from referee.output.facts import format_facts, format_peg_count
from referee.output.grammar import format_count, format_number, format_numbered, format_sentence, join_phrases

if TYPE_CHECKING:
    from calibration.editions.edition import Keys

MAX_REPEATED_FACT_COUNT = 2
"""A longer list of facts is not repeated by the very next sentence, which says "then" instead."""

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")


@dataclass(frozen=True, slots=True)
class _Clauses:
    observation: str
    """What the board shows."""
    objection: str
    """Why that cannot be, given the premises. Used only if the step is a contradiction."""


def _format_rows(row_numbers: Sequence[int]) -> str:
    return format_numbered("row", sorted(row_numbers), use_digits=True)


def _format_holes(hole_numbers: Sequence[int]) -> str:
    return format_numbered("hole", hole_numbers, use_digits=True)


def _format_extra_pegs(pegs: Counter[str], baseline: Counter[str]) -> str:
    """The pegs of `pegs` beyond those of `baseline`, such as "green and a second red"."""
    phrases = []
    for color, count in (pegs - baseline).items():
        if count == 1:
            phrases.append(f"a {_ORDINALS[baseline[color]]} {color}" if baseline[color] else color)
        else:
            phrases.append(format_peg_count(count, color).replace(" ", " more " if baseline[color] else " ", 1))
    return join_phrases(phrases) if phrases else ""


def _list_shared_holes(first: Code, second: Code, *, is_equal: bool) -> list[int]:
    return [
        number for number, pair in enumerate(zip(first, second, strict=True), 1) if (pair[0] == pair[1]) == is_equal
    ]


def _format_double_counts(step: ProofStep, first: Code, second: Code) -> str:
    """Points out the colors of `step` that earn a key peg in both guesses."""
    colors = [fact.color for fact in (*step.premises, *step.conclusions) if fact.color in set(first) & set(second)]
    return f", with any {join_phrases(dict.fromkeys(colors), 'or')} counting in both" if colors else ""


def _describe_key_count(step: ProofStep, clue: Clue, keys: Keys) -> _Clauses:
    guess, feedback = clue
    quantity, bound = step.kind.split("_")
    count, noun = {
        "total": (feedback.total, "key peg"),
        "exact": (feedback.exact, f"{keys.exact.name} key peg"),
        "misplaced": (feedback.misplaced, f"{keys.misplaced.name} key peg"),
    }[quantity]
    is_plural = len(step.row_numbers) > 1
    only = "only " if bound == "maximum" and count else ""
    observation = f"{_format_rows(step.row_numbers)} {'have' if is_plural else 'has'} {only}{format_count(count, noun)}"
    if quantity == "misplaced" and not count and not step.is_contradiction:
        observation += ", which a color in the wrong hole would earn"
    if bound == "maximum":
        return _Clauses(
            observation,
            f"{'those rows' if is_plural else 'that row'} must earn at least {format_number(abs(step.limit))}",
        )
    objection = f"that row can earn at most {format_number(step.limit)}" if step.limit else "that row cannot earn any"
    if not step.premises and not step.uses_no_repeats:
        color, peg_count = Counter(guess).most_common(1)[0]
        if quantity != "misplaced":
            objection = f"it has only {format_count(len(guess), 'peg')}"
        elif peg_count > len(guess) / 2:
            other_holes = "only " * (peg_count < len(guess)) + format_count(len(guess) - peg_count, "other hole")
            reason = f"its {format_peg_count(peg_count, color)} have {other_holes} to move to"
            if step.is_contradiction:
                return _Clauses(observation, f"{reason}, so {objection}")
            observation += f", and {reason}"
    return _Clauses(observation, objection)


def _describe_difference(step: ProofStep, first: Clue, second: Clue, keys: Keys) -> _Clauses:
    first_number, second_number = step.row_numbers
    if step.kind == "total_difference":
        noun, counts = "key peg", (first[1].total, second[1].total)
        added = _format_extra_pegs(Counter(first[0]), Counter(second[0]))
        removed = _format_extra_pegs(Counter(second[0]), Counter(first[0]))
        change = (
            f"compared with row {second_number}, row {first_number} swaps {removed} for {added} and" if added else ""
        )
        similarity = "have the same colors"
    else:
        noun, counts = f"{keys.exact.name} key peg", (first[1].exact, second[1].exact)
        holes = _list_shared_holes(first[0], second[0], is_equal=False)
        rows = _format_rows(step.row_numbers)
        change = f"{rows} differ only in {_format_holes(holes)}, and row {first_number}" if holes else ""
        similarity = "are the same guess"
    difference = counts[0] - counts[1]
    if not change:
        observation = f"{_format_rows(step.row_numbers)} {similarity}, so they must earn the same number of {noun}s"
        amounts = [format_number(count) if count else "none" for count in counts]
        return _Clauses(observation, f"row {first_number} has {amounts[0]} and row {second_number} has {amounts[1]}")
    if difference:
        comparative = "more" if difference > 0 else "fewer"
        result = "only " * (difference < 0) + format_count(abs(difference), f"{comparative} {noun}")
    else:
        result = f"just as many {noun}s"
    if step.limit > 0:
        objection = f"that change can add at most {format_number(step.limit)}"
    elif step.limit < 0:
        objection = f"that change must cost at least {format_number(-step.limit)}"
    else:
        objection = "that change cannot add any"
    return _Clauses(f"{change} has {result}", objection)


def _describe_overlap(step: ProofStep, first: Clue, second: Clue, keys: Keys) -> _Clauses:
    rows, hole_count = _format_rows(step.row_numbers), len(first[0])
    if step.kind == "exact_overlap":
        holes = _list_shared_holes(first[0], second[0], is_equal=True)
        shared = f"agree only in {_format_holes(holes)}" if holes else "differ in every hole"
        count, noun = first[1].exact + second[1].exact, f"{keys.exact.name} key peg"
    else:
        pegs = _format_extra_pegs(Counter(first[0]) & Counter(second[0]), Counter())
        shared = f"share only {pegs}" if pegs else "share no color"
        count, noun = first[1].total + second[1].total, "key peg"
    observation = f"{rows} {shared} and have {format_count(count, noun)} between them"
    code = f"a code of only {format_count(hole_count, 'peg')}"
    if step.is_contradiction:
        return _Clauses(observation, f"{code} can give them at most {format_number(hole_count + step.limit)}")
    if step.limit < 0:
        return _Clauses(f"{observation}, from {code}", "")
    consequence = "every hole must match one of them" if step.kind == "exact_overlap" else "they use up the whole code"
    return _Clauses(f"{observation}, which means {consequence}", "")


def _describe_unmatched(step: ProofStep, clues: Sequence[Clue]) -> _Clauses:
    hole_count, total = len(clues[0][0]), sum(feedback.total for _, feedback in clues)
    rows, is_pair = _format_rows(step.row_numbers), len(clues) > 1
    key_pegs = format_count(total, "key peg")
    if step.kind == "unmatched_maximum":
        if total == hole_count:
            return _Clauses(f"{rows} has {key_pegs}, which makes its colors the whole code", "")
        remainder = format_count(hole_count - total, "peg")
        observation = f"{rows} has {key_pegs}, which leaves only {remainder} of the code for anything else"
        return _Clauses(observation, f"that is already {format_number(-step.limit)}")
    remainder = format_count(hole_count - total, "peg")
    observation = f"{rows} has {key_pegs}, which leaves {remainder} of the code unmatched"
    if is_pair:
        double_counts = _format_double_counts(step, clues[0][0], clues[1][0])
        observation = f"{rows} have only {key_pegs} between them{double_counts}, which leaves at least {remainder}"
        observation += " of the code unmatched"
    supply = f"only {format_number(step.limit)}" if step.limit > 0 else "too few" if step.limit else "none"
    return _Clauses(observation, f"the colors in the box can supply {supply}")


def _describe_cover(step: ProofStep, clues: Sequence[Clue]) -> _Clauses:
    (guess, feedback), first, second = clues
    uncovered = _format_extra_pegs(Counter(guess), Counter(first[0]) | Counter(second[0]))
    other_total = first[1].total + second[1].total
    observation = (
        f"row {step.row_numbers[0]} has {format_count(feedback.total, 'key peg')}, and all its pegs"
        f"{f' except {uncovered}' if uncovered else ''} are also in {_format_rows(step.row_numbers[1:])}, "
        f"which have {f'only {format_number(other_total)}' if other_total else 'none'} between them"
    )
    observation += _format_double_counts(step, first[0], second[0])
    limit = other_total + step.limit
    outcome = f"can earn at most {format_number(limit)}" if limit > 0 else "cannot earn any"
    return _Clauses(observation, f"row {step.row_numbers[0]} {outcome}")


def _describe_step(step: ProofStep, clues: Sequence[Clue], hole_count: int, keys: Keys) -> _Clauses:
    code_length = format_count(hole_count, "peg")
    match step.kind:
        case "total_difference" | "exact_difference":
            return _describe_difference(step, clues[0], clues[1], keys)
        case "total_overlap" | "exact_overlap":
            return _describe_overlap(step, clues[0], clues[1], keys)
        case "unmatched_minimum" | "unmatched_maximum" | "total_remainder":
            return _describe_unmatched(step, clues)
        case "total_cover":
            return _describe_cover(step, clues)
        case "code_length_maximum":
            return _Clauses(f"there is room for only {code_length}", f"that is already {format_number(-step.limit)}")
        case "code_length_minimum":
            return _Clauses(f"all {format_number(hole_count)} holes need a peg", "the box has too few colors left")
        case "color_holes":
            return _Clauses(
                "", "too few holes are left for that color" if step.limit else "that color has no hole left"
            )
        case "hole_colors":
            hole_numbers = [fact.value for fact in step.premises if fact.relation == "not_in_hole"]
            hole = f"hole {hole_numbers[0]}" if hole_numbers else "the other holes"
            return _Clauses("", f"no color in the box is left for {hole}")
        case "conflict":
            return _Clauses("", "these cannot all be true")
        case "single_misplaced":
            exact_count = format_number(hole_count - 1)
            key_pegs = f"{exact_count} {keys.exact.name} key pegs and one {keys.misplaced.name}"
            objection = f"with {exact_count} pegs in the right place, the last one has no other hole to go to"
            return _Clauses(f"{_format_rows(step.row_numbers)} has {key_pegs}", objection)
        case "enumeration":
            *other_numbers, last_number = step.row_numbers
            codes = f"every code that fits {_format_rows(other_numbers)}" if other_numbers else "every code"
            return _Clauses("", f"I tried {codes}, and none gives row {last_number} its key pegs")
    return _describe_key_count(step, clues[0], keys)


def _format_step(step: ProofStep, previous_step: ProofStep | None, proof: Proof, keys: Keys) -> str:
    conclusions = format_facts(step.conclusions)
    if step.kind == "assumption":
        return f"suppose {conclusions}"
    if step.kind == "alternative":
        return f"so that was wrong, and {conclusions}"
    premises = format_facts(step.premises, ["no color may repeat"] * step.uses_no_repeats)
    clues = dict(proof.clues)
    hole_count = len(proof.clues[0][1][0])
    clauses = _describe_step(step, [clues[number] for number in step.row_numbers], hole_count, keys)
    repeats_previous_step = previous_step and previous_step.conclusions == step.premises and not step.uses_no_repeats
    if (
        repeats_previous_step
        and len(step.premises) > MAX_REPEATED_FACT_COUNT
        and clauses.observation
        and clauses.objection
        and step.is_contradiction
    ):
        return f"{clauses.observation}, but then {clauses.objection}"
    if premises:
        premises = f"we know {premises}"
    if not step.is_contradiction:
        return f"{', and '.join(filter(None, (clauses.observation, premises)))}, so {conclusions}"
    objection = ", so ".join(filter(None, (premises, clauses.objection)))
    return ", but ".join(filter(None, (clauses.observation, objection)))


def _split_arguments(steps: Sequence[ProofStep]) -> list[list[ProofStep]]:
    arguments = [[steps[0]]]
    for previous_step, step in pairwise(steps):
        if previous_step.is_contradiction and step.kind != "alternative":
            arguments.append([])
        arguments[-1].append(step)
    return arguments


def _format_transition(argument: Sequence[ProofStep]) -> str:
    row_numbers = sorted({number for step in argument for number in step.row_numbers})
    if len(row_numbers) == 1:
        return "also, "
    return f"also, {_format_rows(row_numbers)} cannot {'both' if len(row_numbers) == 2 else 'all'} be right: "


def format_proof(proof: Proof, keys: Keys) -> tuple[str, ...]:
    clauses: list[str] = []
    for argument in _split_arguments(proof.steps):
        prefix = _format_transition(argument) if clauses else ""
        for previous_step, step in zip([None, *argument], argument, strict=False):
            clauses.append(prefix + _format_step(step, previous_step, proof, keys))
            prefix = ""
    return tuple(map(format_sentence, clauses))
