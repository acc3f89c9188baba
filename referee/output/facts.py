"""Formats the facts of a proof as clauses."""

from collections.abc import Iterable, Iterator, Sequence

from engine.proof.steps import UNPLAYED_COLOR, Fact
from referee.output.grammar import format_count, format_numbered, join_phrases


def _format_color(color: str) -> str:
    return "unplayed color" if color == UNPLAYED_COLOR else color


def format_peg_count(count: int, color: str) -> str:
    if color == UNPLAYED_COLOR:
        return f"{format_count(count, 'peg')} of an unplayed color"
    return format_count(count, color, f"{color}s" if color[-1].isascii() and color[-1] != "s" else color)


def _format_counts(facts: Sequence[Fact]) -> Iterator[str]:
    minimums = {fact.color: fact.value for fact in sorted(facts, key=lambda f: f.value) if fact.relation == "at_least"}
    maximums = {fact.color: fact.value for fact in sorted(facts, key=lambda f: -f.value) if fact.relation == "at_most"}
    phrases = []
    for color, count in minimums.items():
        if maximums.get(color) == count:
            phrases.append(f"exactly {format_peg_count(maximums.pop(color), color)}")
        elif count > 1 or color == UNPLAYED_COLOR:
            phrases.append(f"at least {format_peg_count(count, color)}")
        else:
            phrases.append(f"{'an' if color[0] in 'aeiou8' else 'a'} {color}")
    phrases += [f"at most {format_peg_count(count, color)}" for color, count in maximums.items() if count]
    if absent_colors := [_format_color(color) for color, count in maximums.items() if not count]:
        phrases.append(f"no {join_phrases(absent_colors, 'or')}")
    if phrases:
        yield f"the code has {join_phrases(phrases)}"


def _format_positions(facts: Sequence[Fact]) -> Iterator[str]:
    for fact in sorted(facts, key=lambda fact: fact.value):
        if fact.relation == "in_hole":
            yield f"hole {fact.value} is {'an unplayed color' if fact.color == UNPLAYED_COLOR else fact.color}"
    holes_by_color: dict[str, list[int]] = {}
    colors_by_hole: dict[int, list[str]] = {}
    for fact in facts:
        if fact.relation == "not_in_hole":
            color = "an unplayed color" if fact.color == UNPLAYED_COLOR else fact.color
            holes_by_color.setdefault(color, []).append(fact.value)
            colors_by_hole.setdefault(fact.value, []).append(color)
    if len(colors_by_hole) < len(holes_by_color):
        for hole_number, colors in sorted(colors_by_hole.items()):
            yield f"hole {hole_number} is not {join_phrases(colors, 'or')}"
    else:
        for color, hole_numbers in holes_by_color.items():
            yield f"{color} is not in {format_numbered('hole', hole_numbers, 'or', use_digits=True)}"


def format_facts(facts: Sequence[Fact], extra_clauses: Iterable[str] = ()) -> str:
    """One clause for all of `facts`; empty if there is nothing to state."""
    clauses = [*extra_clauses, *_format_counts(facts), *_format_positions(facts)]
    if len(clauses) > 1 and any(" and " in clause or "," in clause for clause in clauses):
        return f"{', '.join(clauses[:-1])}, and {clauses[-1]}"
    return join_phrases(clauses) if clauses else ""
