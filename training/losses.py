"""The training objective of the locator."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from training import examples
from training.augmentation import Batch
from training.networks import Locator
from vision.model import channels
from vision.model.channels import OFFSET_SCALE

HEAD_HEAT_BONUS = 0.5
"""Heads are fewer than holes, and locating depends on them as much."""

type Terms = dict[str, Tensor]


class Targets(NamedTuple):
    labels: Tensor
    holes: Tensor
    heads: Tensor
    pitches: Tensor
    kinds: Tensor
    exists: Tensor
    filled: Tensor
    visible: Tensor


def _sample_maps(maps: Tensor, points: Tensor, stride: int) -> Tensor:
    """Samples (batch, channel, y, x) at (batch, slot, n, 2) input pixels, giving (batch, slot, n * channel)."""
    xs, ys = ((points + 0.5) / stride).unbind(-1)
    grid = torch.stack([xs / maps.shape[3], ys / maps.shape[2]], -1) * 2 - 1
    return functional.grid_sample(maps.float(), grid, align_corners=False).permute(0, 2, 3, 1).flatten(2)


def _get_margins(points: Tensor, size: tuple[int, int]) -> Tensor:
    xs, ys = points.unbind(-1)
    return torch.stack([torch.minimum(xs, size[0] - 1 - xs), torch.minimum(ys, size[1] - 1 - ys)], -1)


def average_over(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / (weights.sum() + 1)


def compute_bce(logits: Tensor, targets: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, targets.float(), reduction="none")


def compute_cross_entropy(logits: Tensor, indices: Tensor) -> Tensor:
    return -logits.log_softmax(-1).gather(-1, indices.long().clamp(min=0)[..., None])[..., 0]


def make_targets(batch: Batch) -> Targets:
    labels = batch.labels
    holes, heads, pitches = (
        labels[..., examples.HOLE],
        labels[..., examples.HEAD],
        labels[..., examples.PITCH].clamp(min=1),
    )
    exists, filled = labels[..., examples.EXISTS] > 0, labels[..., examples.FILLED] > 0
    occluded = (
        _sample_maps(1 - batch.occlusion, torch.where(filled[..., None], heads, holes)[:, :, None], 1)[..., 0] < 0.5
    )
    kinds = labels[..., examples.KIND].long()
    return Targets(labels, holes, heads, pitches, kinds, exists, filled, exists & ~occluded)


def make_heatmaps(targets: Targets, size: tuple[int, int]) -> Tensor:
    """Gaussians in the layout of HEATMAPS: at code holes, key holes, secret heads, code heads and key heads."""
    height, width, kinds = size[1] // 2, size[0] // 2, targets.kinds
    centers = ((torch.cat([targets.holes, targets.heads], 1) - 0.5) / 2)[..., None, None]
    map_indices = torch.cat([kinds, (kinds + channels.CODE_HEADS).clamp(max=channels.KEY_HEADS)], 1)[..., None, None]
    is_drawn = torch.cat([targets.visible, targets.visible & targets.filled & (kinds != channels.SECRET)], 1)
    sigmas = (targets.pitches * (0.042 - 0.014 * (kinds == channels.KEY))).clamp(0.8, 2).repeat(1, 2)[..., None, None]
    window, (center_x, center_y) = torch.arange(-4, 5, device=kinds.device), centers.unbind(2)
    x, y = center_x.round() + window, center_y.round() + window[:, None]
    values = torch.exp(-((x - center_x) ** 2 + (y - center_y) ** 2) / (2 * sigmas**2))
    values = values * (is_drawn[..., None, None] & (x >= 0) & (y >= 0) & (x < width) & (y < height))
    cells = (map_indices * height + y.clamp(0, height - 1).long()) * width + x.clamp(0, width - 1).long()
    heatmaps = torch.zeros(len(kinds), 5 * height * width, device=kinds.device)
    heatmaps.scatter_reduce_(1, cells.flatten(1), values.flatten(1), "amax")
    return functional.pixel_unshuffle(heatmaps.view(-1, 5, height, width), 2)


def compute_map_losses(maps: Tensor, heatmaps: Tensor, masks: Tensor) -> Terms:
    logits = maps[:, channels.HEATMAPS].float()
    focal_losses = compute_bce(logits, heatmaps) * (logits.sigmoid() - heatmaps).abs()
    mask_losses = compute_bce(maps[:, channels.MASKS].float(), functional.avg_pool2d(masks, 4))
    heat = focal_losses.sum() + HEAD_HEAT_BONUS * focal_losses[:, 4 * channels.CODE_HEADS :].sum()
    return {"heat": heat / len(maps) / 250, "masks": 13 * mask_losses.mean()}


def compute_field_losses(field_maps: Tensor, targets: Targets, size: tuple[int, int]) -> Terms:
    holes, heads, pitches = targets.holes, targets.heads, targets.pitches
    at_holes, at_heads = _sample_maps(field_maps, torch.stack([holes, heads], 2), channels.MASK_STRIDE).chunk(2, -1)
    in_view = targets.visible & (torch.minimum(_get_margins(holes, size), _get_margins(heads, size)).amin(-1) > 0)
    in_rows, scales = in_view & (targets.kinds != channels.SECRET), pitches.clamp(min=12)
    head_errors = (at_holes[..., channels.TO_HEAD] * OFFSET_SCALE + holes - heads).abs().sum(-1) / scales
    hole_errors = (at_heads[..., channels.TO_HOLE] * OFFSET_SCALE + heads - holes).abs().sum(-1) / scales
    pitch_errors = (at_holes[..., channels.LOG_PITCH] - (pitches / OFFSET_SCALE).log()).abs()
    count_indices = targets.labels[..., examples.HOLE_COUNT] - channels.HOLE_COUNTS[0]
    count_losses = compute_cross_entropy(at_holes[..., channels.HOLE_COUNT_LOGITS], count_indices)
    return {
        "head": 2.5 * average_over(head_errors, in_rows * (0.25 + targets.filled)),
        "base": 2.5 * average_over(hole_errors, in_rows & targets.filled),
        "pitch": average_over(pitch_errors, in_view),
        "count": 0.3 * average_over(count_losses, in_view & (targets.kinds == channels.CODE)),
    }


def compute_losses(locator: Locator, batch: Batch) -> Terms:
    targets, size = make_targets(batch), (batch.images.shape[3], batch.images.shape[2])
    with torch.autocast("cuda", torch.bfloat16, enabled=batch.images.is_cuda, cache_enabled=False):
        maps = locator(batch.images.contiguous(memory_format=torch.channels_last))
    terms = compute_map_losses(maps, make_heatmaps(targets, size), batch.masks)
    return terms | compute_field_losses(maps[:, channels.FIELDS], targets, size)
