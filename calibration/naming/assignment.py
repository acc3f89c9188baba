"""A beam search over the assignments of peg clusters to color names, and over the light."""

from dataclasses import dataclass

import numpy as np

from vision.probability import compute_softmax
from vision.types import Floats, Indices

BEAM_WIDTH = 200


@dataclass(frozen=True, slots=True, eq=False)
class Hypotheses:
    """The first axis is the hypothesis, best first."""

    labels: Indices
    """A name's index for each cluster."""
    light_indices: Indices
    log_odds: Floats

    def compute_marginals(self, name_count: int) -> Floats:
        """(cluster, name)."""
        is_named = self.labels[..., None] == np.arange(name_count)
        return np.asarray(np.einsum("h,hcn->cn", compute_softmax(self.log_odds), is_named))

    def measure_identities(self) -> Floats:
        """For each cluster, the probability that it shares its color with just the earlier ones that it seems to."""
        is_shared = np.tril(self.labels[:, :, None] == self.labels[:, None])
        return np.asarray(compute_softmax(self.log_odds) @ (is_shared == is_shared[0]).all(axis=2))


def assign_names(scores: Floats, light_scores: Floats, pair_logits: Floats) -> Hypotheses:
    """`scores` is (light, cluster, name), and the last name stands for any other color.

    `pair_logits` holds the log odds that two clusters share a color, which is what sharing a name adds.
    """
    name_count, light_indices = scores.shape[2], np.arange(len(scores))
    labels, log_odds = np.zeros((len(scores), 0), np.intp), light_scores
    # Ranking by the best that the remaining clusters can add keeps the right light in the beam.
    bounds = np.cumsum(scores.max(axis=2)[:, ::-1], axis=1)[:, ::-1] - scores.max(axis=2)
    for index in range(scores.shape[1]):
        is_named = (labels[..., None] == np.arange(name_count)) & (labels[..., None] < name_count - 1)
        shared_logits = pair_logits[index, :index] @ is_named / np.maximum(is_named.sum(axis=1), 1)
        extended = log_odds[:, None] + scores[light_indices, index] + shared_logits
        order = np.argsort(-(extended + bounds[light_indices, index, None]), axis=None)[:BEAM_WIDTH]
        parents, names = np.divmod(order, name_count)
        labels, log_odds = np.column_stack([labels[parents], names]), extended.flat[order]
        light_indices = light_indices[parents]
    order = np.argsort(-log_odds, kind="stable")
    return Hypotheses(labels[order], light_indices[order], log_odds[order])
