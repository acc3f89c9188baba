"""Converts a chain of inferences into proof steps that state only what the contradiction needs."""

from collections.abc import Mapping

from engine.deduction import Clue
from engine.proof.inferences import CONTRADICTION, Inference
from engine.proof.literals import Literals, VariableLayout, iterate_bits
from engine.proof.search import CONFLICT, Chain, apply_inference
from engine.proof.steps import Fact, ProofStep


def replay_chain(layout: VariableLayout, chain: Chain, given: Literals) -> list[tuple[Inference, Literals]] | None:
    """Each productive inference with its new literals, up to the first contradiction. None if there is none."""
    known, results = layout.compute_closure(given), []
    for inference in (*chain, CONFLICT):
        if derived := apply_inference(layout, inference, known):
            results.append((inference, derived))
            if derived == CONTRADICTION:
                return results
            known = layout.compute_closure(known | derived)
    return None


def prune_chain(layout: VariableLayout, chain: Chain, given: Literals) -> Chain:
    """Removes inferences from the refutation `chain` until each is necessary, those that use most rows first."""
    for index in sorted(range(len(chain)), key=lambda index: (-len(chain[index].row_numbers), -index)):
        candidate = (*chain[:index], CONFLICT, *chain[index + 1 :])
        if chain[index] is not CONFLICT and replay_chain(layout, candidate, given):
            chain = candidate
    return tuple(inference for inference, _ in replay_chain(layout, chain, given) or ())


def _derives(layout: VariableLayout, inference: Inference, premises: Literals, goal: Literals) -> bool:
    known = layout.compute_closure(premises)
    derived = apply_inference(layout, inference, known)
    if CONTRADICTION in (derived, goal):
        return derived == goal
    return not goal & ~layout.compute_closure(known | derived)


def _select_rows(inference: Inference, conclusions: tuple[Fact, ...], clues: Mapping[int, Clue]) -> tuple[int, ...]:
    """For a sentence on several rows without key pegs: the rows that `conclusions` depend on."""
    if inference.kind not in ("total_maximum", "exact_maximum") or len(inference.row_numbers) == 1 or not conclusions:
        return inference.row_numbers
    selected: list[int] = []
    for fact in conclusions:
        for row_number in (*selected, *inference.row_numbers):
            guess = clues[row_number][0]
            if fact.color in (guess if fact.relation == "at_most" else guess[fact.value - 1 : fact.value]):
                selected.append(row_number)
                break
    return tuple(sorted(set(selected)))


def build_steps(
    layout: VariableLayout, clues: Mapping[int, Clue], chain: Chain, axioms: Literals, assumption: Literals = 0
) -> list[ProofStep]:
    """Works backward from the contradiction, keeping a minimal set of premises and conclusions at each step.

    `axioms` holds the rule against repeated colors, if it applies.
    """
    results = replay_chain(layout, chain, axioms | assumption) or []
    steps, required = [], 0
    while results:
        inference, derived = results.pop()
        goal = derived if derived == CONTRADICTION else derived & required
        if not goal:
            continue
        removal_order, premises = [axioms], axioms | assumption
        for _, literals in reversed(results):
            # Of the bounds on one color the lowest remains: "a red" and "no blue" are the easiest to state.
            removal_order += reversed(list(iterate_bits(literals)))
            premises |= literals
        removal_order.sort(key=lambda literals: bool(literals & required))
        for literals in (*removal_order, assumption):
            if _derives(layout, inference, premises & ~literals, goal):
                premises &= ~literals
        required |= premises
        conclusions = () if goal == CONTRADICTION else layout.decode_facts(goal)
        step = ProofStep(
            inference.kind,
            _select_rows(inference, conclusions, clues),
            layout.decode_facts(premises & ~axioms),
            conclusions,
            uses_no_repeats=bool(premises & axioms),
            limit=inference.compute_limit(layout, *layout.split(layout.compute_closure(premises))),
        )
        steps.append(step)
    return steps[::-1]
