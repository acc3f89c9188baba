"""Builds the simplest proof found for a contradiction: by counting, else by two cases, else by enumeration."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from itertools import islice
from operator import and_, or_
from typing import get_args

from engine.deduction import UNSEEN_COLOR_PREFIX, Clue, CodeSet, CodeSpace
from engine.proof import catalog
from engine.proof.inferences import CONTRADICTION
from engine.proof.literals import VariableLayout, iterate_bits
from engine.proof.search import Chain, InferenceSet
from engine.proof.steps import UNPLAYED_COLOR, Proof, ProofStep, StepKind
from engine.proof.trimming import build_steps, prune_chain

SHORT_PROOF_STEP_COUNT = 4
"""The length that a child can follow when it is spoken once."""
MAX_STEP_COUNT = 12
"""A longer argument is replaced by the one-sentence enumeration."""
MAX_SEARCH_ROW_COUNT = 12
"""On a longer board only a minimal conflicting set is searched, because the row pairs grow quadratically."""
BEAM_EVALUATION_BUDGET = 1500
"""Inference evaluations per search depth. A count instead of a timeout keeps proofs identical on every machine."""
MAX_BEAM_WIDTH = 12
"""States per search depth. Wider beams cost time and rarely shorten a proof."""
MAX_SPLIT_ATTEMPT_COUNT = 10
"""Variables tried for a case split; each costs two saturations."""
MAX_IMPOSSIBLE_ROW_COUNT = 3
"""Rows that are impossible alone each get an argument, up to this many."""

_KIND_RANKS = {kind: rank for rank, kind in enumerate(get_args(StepKind.__value__))}
_CASE_KINDS: tuple[StepKind, ...] = ("assumption", "alternative")


def find_minimal_conflict(codes_by_row: Mapping[int, CodeSet]) -> tuple[int, ...]:
    """Rows that fit no code together, but do without any one of them. The smallest of three deletion orders."""
    numbers = list(codes_by_row)
    conflicts = []
    for order in (numbers[::-1], numbers, sorted(numbers, key=lambda number: -codes_by_row[number].bit_count())):
        kept = set(numbers)
        for number in order:
            if not reduce(and_, (codes_by_row[other] for other in kept - {number}), -1):
                kept.remove(number)
        conflicts.append(tuple(sorted(kept)))
    return min(conflicts, key=len)


def _compute_difficulty(chain: Chain) -> tuple[int, int]:
    """Sort key: short proofs first, then the fewest rows to hold in mind, summed over the sentences."""
    row_counts = (1 if item.kind.endswith("maximum") else max(1, len(item.row_numbers)) for item in chain)
    return max(len(chain), SHORT_PROOF_STEP_COUNT), sum(row_counts)


def _merge_cases(first_case: Sequence[ProofStep], second_case: Sequence[ProofStep]) -> list[ProofStep]:
    """Moves the steps that do not depend on the assumption, the first step of each case, before both cases."""
    common_steps: list[ProofStep] = []
    case_steps = []
    for assumption, *steps in (first_case, second_case):
        dependent_facts = set(assumption.conclusions)
        case_steps.append(assumption)
        for step in steps:
            if step.is_contradiction or dependent_facts.intersection(step.premises):
                dependent_facts.update(step.conclusions)
                case_steps.append(step)
            elif not {fact for common in common_steps for fact in common.conclusions}.issuperset(step.conclusions):
                common_steps.append(step)
    return common_steps + case_steps


class _Prover:
    def __init__(self, space: CodeSpace, clues: Mapping[int, Clue]) -> None:
        names = (UNPLAYED_COLOR if name.startswith(UNSEEN_COLOR_PREFIX) else name for name in space.color_names)
        self._layout = VariableLayout(space.hole_count, tuple(dict.fromkeys(names)))
        self._clues = clues
        self._axioms = 0 if space.allow_repeats else self._layout.encode_no_repeats()
        self._known = self._layout.compute_closure(self._axioms)

    def _build_inferences(self, row_numbers: Iterable[int], max_row_count: int) -> InferenceSet:
        """The inferences that compare at most `max_row_count` rows."""
        rows = catalog.encode_rows(self._layout, {number: self._clues[number] for number in row_numbers})
        inferences = list(catalog.list_single_row_inferences(self._layout, rows))
        if max_row_count >= 2:
            inferences += catalog.list_row_pair_inferences(self._layout, rows)
        if max_row_count >= 3:
            inferences += catalog.list_row_triple_inferences(rows)
        return InferenceSet(self._layout, sorted(inferences, key=lambda item: _KIND_RANKS[item.kind]))

    def _find_chains(self, inferences: InferenceSet, max_length: int) -> Iterable[Chain]:
        """Any refutation, if there is one, and then a shorter one of at most `max_length` steps."""
        chain, result = inferences.saturate(self._known)
        if result == CONTRADICTION:
            yield (chain := prune_chain(self._layout, chain, self._axioms))
            beam_width = max(1, min(MAX_BEAM_WIDTH, BEAM_EVALUATION_BUDGET // len(inferences)))
            if shorter := inferences.find_shortest_chain(self._known, min(len(chain) - 1, max_length), beam_width):
                yield shorter

    def prove_by_counting(self, conflict: Sequence[int], all_rows: Sequence[int]) -> list[ProofStep] | None:
        """Widens the search, in rows and in rules, until it has a chain that is short enough for that stage."""
        short = SHORT_PROOF_STEP_COUNT
        # Each stage: the rows, how many of them one step may compare, and the chain length that ends the search.
        if len(conflict) < len(all_rows) <= MAX_SEARCH_ROW_COUNT:
            stages = [(all_rows, 1, 2), (conflict, 2, short - 1), (all_rows, 2, short), (all_rows, 3, short)]
        else:
            stages = [(conflict, 1, 2), (conflict, 2, short), (conflict, 3, short)]
        chains: list[Chain] = []
        for row_numbers, max_row_count, sufficient_length in stages:
            inferences = self._build_inferences(row_numbers, max_row_count)
            chains += self._find_chains(inferences, min(sufficient_length + 1, short))
            if any(len(chain) <= sufficient_length for chain in chains):
                break
        if not chains:
            return None
        return build_steps(self._layout, self._clues, min(chains, key=_compute_difficulty), self._axioms)

    def prove_by_cases(self, row_numbers: Sequence[int]) -> list[ProofStep] | None:
        """Splits on one variable of the rows, if counting then refutes both of its values."""
        layout = self._layout
        inferences = self._build_inferences(row_numbers, 2)
        common_chain, known = inferences.saturate(self._known)
        if known == CONTRADICTION:
            return None
        rows = catalog.encode_rows(layout, {number: self._clues[number] for number in row_numbers})
        row_variables = [row.counts | row.positions for row in rows]
        candidates = sorted(
            iterate_bits(reduce(or_, row_variables) & ~reduce(or_, layout.split(known))),
            key=lambda variable: -sum(bool(variable & variables) for variables in row_variables),
        )
        for variable in islice(candidates, MAX_SPLIT_ATTEMPT_COUNT):
            refutations = {}
            for literal in (layout.join(0, variable), layout.join(variable, 0)):
                chain, result = inferences.saturate(layout.compute_closure(known | literal))
                if result != CONTRADICTION:
                    break
                refutations[literal] = common_chain + chain
            else:
                cases = []
                for kind, literal in zip(_CASE_KINDS, reversed(refutations), strict=True):
                    chain = prune_chain(layout, refutations[literal], self._axioms | literal)
                    steps = build_steps(layout, self._clues, chain, self._axioms, literal)
                    cases.append([ProofStep(kind, conclusions=layout.decode_facts(literal)), *steps])
                if all(case[-1].is_contradiction for case in cases):
                    return _merge_cases(*cases)
        return None


def _build_argument(prover: _Prover, space: CodeSpace, codes_by_row: Mapping[int, CodeSet]) -> list[ProofStep]:
    conflict = find_minimal_conflict(codes_by_row)
    steps = prover.prove_by_counting(conflict, tuple(codes_by_row)) or prover.prove_by_cases(conflict)
    if steps and len(steps) <= MAX_STEP_COUNT:
        return steps
    return [ProofStep("enumeration", conflict, uses_no_repeats=not space.allow_repeats)]


def build_proof(space: CodeSpace, clues: Mapping[int, Clue], codes_by_row: Mapping[int, CodeSet]) -> Proof:
    """Proves that no code of `space` fits `clues`. `codes_by_row` holds the codes that fit each row alone.

    Each row that is impossible alone gets its own argument; a conflict among the other rows gets one more.
    """
    prover = _Prover(space, clues)
    impossible_rows = [number for number, codes in codes_by_row.items() if not codes]
    groups = [{number: 0} for number in impossible_rows[:MAX_IMPOSSIBLE_ROW_COUNT]]
    other_rows = {number: codes for number, codes in codes_by_row.items() if codes}
    if not reduce(and_, other_rows.values(), -1):
        groups.append(other_rows)
    steps = tuple(step for group in groups for step in _build_argument(prover, space, group))
    used_rows = sorted({number for step in steps for number in step.row_numbers})
    return Proof(tuple((number, clues[number]) for number in used_rows), steps)
