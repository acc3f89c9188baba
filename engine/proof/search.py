"""Searches for a short sequence of inferences that ends in a contradiction."""

from collections.abc import Iterable, Iterator, Sequence

from engine.proof.inferences import CONTRADICTION, ConflictInference, Inference
from engine.proof.literals import Literals, VariableLayout

type Chain = tuple[Inference, ...]

CONFLICT = ConflictInference("conflict", ())


def apply_inference(layout: VariableLayout, inference: Inference, known: Literals) -> Literals:
    """The new literals that `inference` derives from the closed set `known`, or `CONTRADICTION`."""
    true, false = layout.split(known)
    if true & false and inference is not CONFLICT:
        return 0
    derived = inference.derive_literals(layout, true, false)
    return derived if derived == CONTRADICTION else derived & ~known


class InferenceSet:
    """Inferences, simplest first, with the searches over them."""

    def __init__(self, layout: VariableLayout, inferences: Iterable[Inference]) -> None:
        self._layout = layout
        self._entries = [(item.positive, item.negative, item.minimum + item.max_slack, item) for item in inferences]

    def __len__(self) -> int:
        return len(self._entries)

    def _list_results(self, known: Literals) -> Iterator[tuple[Inference, Literals]]:
        layout = self._layout
        true, false = layout.split(known)
        if true & false:
            yield CONFLICT, CONTRADICTION
            return
        not_false, not_known = ~false, ~known
        for positive, negative, max_limit, inference in self._entries:
            # Inlined from `Inference.compute_limit`: most inferences are rejected here, without a call.
            if (positive & not_false).bit_count() - (negative & true).bit_count() <= max_limit:
                derived = inference.derive_literals(layout, true, false)
                if derived == CONTRADICTION:
                    yield inference, derived
                elif derived & not_known:
                    yield inference, derived & not_known

    def saturate(self, known: Literals) -> tuple[Chain, Literals]:
        """Applies inferences until none adds a literal. Returns them, with the literals or `CONTRADICTION`."""
        chain: list[Inference] = []
        while results := list(self._list_results(known)):
            for inference, derived in results:
                if derived == CONTRADICTION:
                    return (*chain, inference), CONTRADICTION
            for inference, derived in results:
                if derived & ~known:
                    chain.append(inference)
                    known = self._layout.compute_closure(known | derived)
                    if (chain_end := apply_inference(self._layout, CONFLICT, known)) == CONTRADICTION:
                        return (*chain, CONFLICT), chain_end
        return tuple(chain), known

    def find_shortest_chain(self, known: Literals, max_length: int, beam_width: int) -> Chain | None:
        """Breadth-first search that keeps the `beam_width` states with the most literals at each depth."""
        beam: Sequence[tuple[Literals, Chain]] = [(known, ())]
        visited = {known}
        for length in range(1, max_length + 1):
            successors = []
            for state, chain in beam:
                for inference, derived in self._list_results(state):
                    if derived == CONTRADICTION:
                        return (*chain, inference)
                    if length < max_length and (successor := state | derived) not in visited:
                        visited.add(successor)
                        successors.append((successor, (*chain, inference)))
            closed: dict[Literals, Chain] = {}
            for successor, chain in successors:
                closed.setdefault(self._layout.compute_closure(successor), chain)
            beam = sorted(closed.items(), key=lambda item: -item[0].bit_count())[:beam_width]
        return None
