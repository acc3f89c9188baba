"""Selects the guess whose worst-case answer leaves the fewest codes."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from engine.deduction import CodeSet, CodeSpace

type Bitsets = NDArray[np.uint64]
"""Sets of candidate codes, one bit each, along the last axis."""
type ColorIndices = NDArray[np.int8]
"""One code per row, as indices into `CodeSpace.color_names`."""

MAX_GUESS_COUNT = 60_000
MAX_PAIR_COUNT = 250_000_000
"""Above these, which only six holes or nine colors reach, guesses and candidates are sampled at a regular stride."""
GUESS_BATCH_SIZE = 1024


def _pack_bits(mask: NDArray[np.bool_]) -> Bitsets:
    padded = np.zeros((*mask.shape[:-1], -(-mask.shape[-1] // 64) * 64), bool)
    padded[..., : mask.shape[-1]] = mask
    return np.packbits(padded, axis=-1).view(np.uint64)


def _decode_indices(space: CodeSpace, code_indices: NDArray[np.intp]) -> ColorIndices:
    shape = (len(space.color_names),) * space.hole_count
    return np.stack(np.unravel_index(code_indices, shape), axis=1).astype(np.int8)


def _list_guesses(space: CodeSpace, known_colors: Collection[str], played_colors: Collection[str]) -> NDArray[np.intp]:
    """Unplayed colors are interchangeable, so only guesses that introduce them in ascending order are listed."""
    is_known = np.array([color in known_colors for color in space.color_names])
    is_unplayed = is_known & np.array([color not in played_colors for color in space.color_names])
    ranks = (np.cumsum(is_unplayed) * is_unplayed).astype(np.int8)
    max_ranks, is_listed = np.zeros(1, np.int8), np.ones(1, bool)
    for _ in range(space.hole_count):
        is_listed = (is_listed[:, None] & is_known & (ranks <= max_ranks[:, None] + 1)).ravel()
        max_ranks = np.maximum.outer(max_ranks, ranks).ravel()
    return np.flatnonzero(is_listed)


def _partition_batch(bitsets: Sequence[Bitsets], universe: Bitsets) -> list[Bitsets]:
    """Element `n` holds, for each guess, the candidates that are in exactly `n` of `bitsets`."""
    partition = [universe]
    for members in bitsets:
        hits = [subset & members for subset in partition]
        misses = [subset ^ hit for subset, hit in zip(partition, hits, strict=True)]
        partition = [misses[0], *(miss | hit for miss, hit in zip(misses[1:], hits, strict=False)), hits[-1]]
    return partition


def _compute_worst_cases(guesses: ColorIndices, candidates: ColorIndices, color_count: int) -> NDArray[np.int64]:
    """For each guess, the largest number of candidates that share one answer."""
    holes = range(guesses.shape[1])
    matches = candidates.T[:, None] == np.arange(color_count)[:, None]
    by_hole = _pack_bits(matches)
    by_count = _pack_bits(matches.sum(axis=0)[:, None] > np.array(holes)[:, None])
    universe = _pack_bits(np.ones(len(candidates), bool))
    occurrences = np.stack([(guesses[:, :hole] == guesses[:, hole, None]).sum(axis=1) for hole in holes], axis=1)
    worst_cases = np.zeros(len(guesses), np.int64)
    for start in range(0, len(guesses), GUESS_BATCH_SIZE):
        batch = slice(start, start + GUESS_BATCH_SIZE)
        by_exact = _partition_batch([by_hole[hole, guesses[batch, hole]] for hole in holes], universe)
        by_total = _partition_batch(
            [by_count[guesses[batch, hole], occurrences[batch, hole]] for hole in holes], universe
        )
        for exact_count, exact_set in enumerate(by_exact):
            for total_set in by_total[exact_count:]:
                sizes = np.bitwise_count(exact_set & total_set).sum(axis=1, dtype=np.int64)
                np.maximum(worst_cases[batch], sizes, out=worst_cases[batch])
    return worst_cases


def select_guess(
    space: CodeSpace, codes: CodeSet, known_colors: Collection[str], played_colors: Collection[str]
) -> int | None:
    """The code index of the best guess over `known_colors`, or None if no such guess can win or narrow `codes`.

    Ties go to a member of `codes`, then to the lowest index.
    """
    packed_codes = np.frombuffer(codes.to_bytes(space.size // 8 + 1, "little"), np.uint8)
    is_candidate = np.unpackbits(packed_codes, count=space.size, bitorder="little").view(bool)
    guess_indices = _list_guesses(space, known_colors, played_colors)
    if not len(guess_indices):
        return None
    guess_indices = guess_indices[np.argsort(~is_candidate[guess_indices], kind="stable")]
    if codes.bit_count() <= 2 and is_candidate[guess_indices[0]]:
        return int(guess_indices[0])
    if len(guess_indices) > MAX_GUESS_COUNT:
        head_count = MAX_GUESS_COUNT // 2
        tail = guess_indices[head_count :: len(guess_indices) // head_count]
        guess_indices = np.concatenate([guess_indices[:head_count], tail])
    candidate_indices = np.flatnonzero(is_candidate)[:: 1 + len(guess_indices) * codes.bit_count() // MAX_PAIR_COUNT]
    worst_cases = _compute_worst_cases(
        _decode_indices(space, guess_indices), _decode_indices(space, candidate_indices), len(space.color_names)
    )
    return int(guess_indices[worst_cases.argmin()]) if worst_cases.min() < len(candidate_indices) else None
