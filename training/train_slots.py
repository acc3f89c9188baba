"""Trains the slot network on a CPU: `python -m training.train_slots SCENE_DIRECTORY OUTPUT --seconds N`."""

import multiprocessing
import os
import time
from collections.abc import Sequence
from pathlib import Path

import click
import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from training import examples
from training.cpu_kernels import install_bfloat16_kernels
from training.losses import Terms, average_over, compute_bce, compute_cross_entropy
from training.muon import Muon
from training.slot_network import SlotNetwork
from training.slot_samples import SlotSample, draw_samples, replace_points
from training.weights import load_weights, save_weights
from vision.fitting.refinement import refine_points
from vision.model import channels
from vision.model.patches import build_slot_inputs

BATCH_SIZE, GROUP_SIZE = 24, 8
"""Boards for one step, and for one pass. Those of a pass are of similar size, and so need little padding."""
WARMUP_STEP_COUNT, DECAY_FRACTION, MAX_GRADIENT_NORM = 40, 0.85, 5
REFINED_PROBABILITIES = (0.1, 0.6)
"""That a fine or a coarse sample returns with the points that the network made of it, as in the reader's next pass."""
AVERAGING_RATE = 0.01
"""Of the weights' moving average, which is what is saved."""
REPORT_INTERVAL_SECONDS = 120


def _stack_arrays(arrays: Sequence[np.ndarray]) -> Tensor:
    return pad_sequence([torch.from_numpy(array).float() for array in arrays], batch_first=True)


def run_network(network: SlotNetwork, samples: Sequence[SlotSample]) -> tuple[Tensor, Tensor]:
    inputs = [build_slot_inputs(sample.source, sample.points, sample.axes, sample.reference) for sample in samples]
    values = [torch.from_numpy(np.concatenate([one[name] for one in inputs])) for name in channels.SLOT_INPUTS[:-1]]
    counts = [len(sample.labels) for sample in samples]
    # A scene is only some rows of a board, so a slot's position in it must tell nothing.
    values[channels.SLOT_INPUTS.index("offsets")] += 4 * torch.randn(len(samples), 2).repeat_interleave(
        torch.tensor(counts), 0
    )
    tokens = pad_sequence(list(network.embed_slots(*values).split(counts)), batch_first=True)
    biases = torch.full((len(samples), inputs[0]["biases"].shape[1], max(counts), max(counts)), -1e4)
    for index, count in enumerate(counts):
        biases[index, :, :count, :count] = torch.from_numpy(inputs[index]["biases"][0])
    return network.classify_tokens(tokens, biases)


def compute_color_losses(slots: Tensor, embeddings: Tensor, labels: Tensor, pegs: Tensor) -> Terms:
    """Over the slots that are true in `pegs`."""
    is_key = labels[..., examples.KIND] == channels.KEY
    key_pegs, code_pegs = pegs & is_key, pegs & ~is_key
    key_color_losses = compute_cross_entropy(slots[..., channels.KEY_COLOR_LOGITS], labels[..., examples.KEY_COLOR])
    name_losses = compute_cross_entropy(slots[..., channels.NAME_LOGITS], labels[..., examples.NAME])
    albedo_errors = (channels.convert_albedos(slots) - labels[..., examples.RGB]).abs().mean(-1)
    log_scales = slots[..., channels.ALBEDO_LOG_ERROR].clamp(-4, 4)
    albedo_losses = 5 * albedo_errors + 0.05 * (albedo_errors.detach() / (log_scales - 3).exp() + log_scales)
    pair_logits, color_indices = channels.compute_pair_logits(embeddings), labels[..., examples.COLOR_INDEX]
    is_same = color_indices[:, :, None] == color_indices[:, None]
    pairs = code_pegs[:, :, None] & code_pegs[:, None] & (torch.eye(slots.shape[1], device=slots.device) == 0)
    return {
        "key color": 2.5 * average_over(key_color_losses, key_pegs),
        "name": 1.2 * average_over(name_losses, code_pegs & (labels[..., examples.NAME] >= 0)),
        "albedo": average_over(albedo_losses, pegs),
        "pair": 7 * average_over(compute_bce(pair_logits, is_same), pairs),
        "pair%": average_over(100.0 * ((pair_logits > 0) != is_same), pairs),
    }


def compute_slot_losses(slots: Tensor, embeddings: Tensor, samples: Sequence[SlotSample]) -> Terms:
    """Terms that end in % are error rates for the log, not losses."""
    labels = _stack_arrays([sample.labels for sample in samples])
    is_hole, is_clear, covered = _stack_arrays(
        [np.array([*s.find_holes(), s.find_covered()]).T for s in samples]
    ).unbind(-1)
    is_true, is_coarse, has_reference = torch.tensor(
        [(not sample.is_decoy, sample.is_coarse, sample.reference is not None) for sample in samples]
    ).T[..., None]
    is_queried, filled = labels[..., examples.PITCH] > 0, labels[..., examples.FILLED] > 0
    holes = (labels[..., examples.EXISTS] > 0) & is_true
    clear, (is_code, is_key) = holes & (covered == 0), (labels[..., examples.KIND] == kind for kind in range(2))
    offsets = _stack_arrays([
        (s.labels[:, : examples.HEAD.stop].reshape(-1, 2, 2) - np.stack([s.points.holes, s.points.heads], 1))
        @ s.axes.T / s.points.pitches[:, None, None]
        for s in samples
    ])  # fmt: skip
    errors = (slots[..., channels.POINT_OFFSETS].unflatten(-1, (2, 2)) - offsets).abs().mean(-1)
    log_errors = slots[..., channels.POINT_LOG_ERRORS].clamp(-6, 3)
    offset_losses = 12 * errors + 0.1 * (errors.detach() / log_errors.exp() + log_errors)
    fill_losses = compute_bce(slots[..., channels.IS_FILLED], filled) * (1 - 0.95 * covered)
    fill_errors = 100.0 * ((slots[..., channels.IS_FILLED] > 0) != filled)
    key_errors = slots[..., channels.KEY_COLOR_LOGITS].argmax(-1) % 2 != labels[..., examples.KEY_COLOR] % 2
    return {
        "hole": 3 * average_over(compute_bce(slots[..., channels.IS_HOLE], is_hole), is_clear * (1 - 0.8 * covered)),
        "covered": 1.2 * average_over(compute_bce(slots[..., channels.IS_OCCLUDED], covered), is_queried),
        "code": 5 * average_over(fill_losses, holes & is_code),
        "key": 12 * average_over(fill_losses, holes & is_key),
        "base": average_over(offset_losses[..., 0], clear),
        "head": 1.5 * average_over(offset_losses[..., 1], clear & filled),
        "code%": average_over(fill_errors, clear & is_code & ~is_coarse),
        "key%": average_over(fill_errors, clear & is_key & ~is_coarse & ~has_reference),
        "compared key%": average_over(fill_errors, clear & is_key & ~is_coarse & has_reference),
        "key color%": average_over(100.0 * key_errors, clear & is_key & filled & ~is_coarse),
    } | compute_color_losses(slots, embeddings, labels, clear & filled)


def _run_training(
    network: SlotNetwork, scene_directory: Path, rate: float, deadline: float, seed: int, output_path: Path | None
) -> None:
    torch.manual_seed(seed)
    rng, learning_rate, parameters = np.random.default_rng(seed), torch.zeros(()), dict(network.named_parameters())
    hidden = [name for name, weight in parameters.items() if weight.ndim > 1 and "head" not in name]
    others = [weight for name, weight in parameters.items() if name not in hidden]
    adam = torch.optim.AdamW(others, learning_rate, (0.9, 0.98), weight_decay=0)
    optimizers = Muon([(parameters[name], 1) for name in hidden], learning_rate), adam
    state = network.state_dict()
    average = {name: value.float().clone() for name, value in state.items()}
    start_time = report_time = time.monotonic()
    step, history, samples, paths = 0, [], list[SlotSample](), list(scene_directory.glob("*.npz"))
    while (remaining := (deadline - time.monotonic()) / (deadline - start_time)) > 0:
        step += 1
        learning_rate.fill_(rate * min(step / WARMUP_STEP_COUNT, 1, 0.005 + remaining / DECAY_FRACTION))
        while len(samples) < BATCH_SIZE:
            samples += draw_samples(rng, paths[rng.integers(len(paths))])
        batch, samples = sorted(samples[:BATCH_SIZE], key=lambda sample: len(sample.labels)), samples[BATCH_SIZE:]
        network.zero_grad()
        for start in range(0, BATCH_SIZE, GROUP_SIZE):
            group = batch[start : start + GROUP_SIZE]
            slots, embeddings = run_network(network, group)
            terms = compute_slot_losses(slots, embeddings, group)
            loss = torch.stack([value for name, value in terms.items() if not name.endswith("%")]).sum()
            (loss * GROUP_SIZE / BATCH_SIZE).backward()
            history.append([float(value.detach()) for value in terms.values()])
            for sample, outputs in zip(group, slots.detach().double().numpy(), strict=True):
                if not sample.is_decoy and rng.random() < REFINED_PROBABILITIES[sample.is_coarse]:
                    points = refine_points(sample.points, sample.axes, outputs[: len(sample.labels)])
                    samples.append(replace_points(rng, sample, points))
        torch.nn.utils.clip_grad_norm_(network.parameters(), MAX_GRADIENT_NORM, error_if_nonfinite=True)
        for optimizer in optimizers:
            optimizer.step()
        for name, value in average.items():
            value.lerp_(state[name].float(), max(AVERAGING_RATE, 5 / (step + 4)))
        if time.monotonic() > report_time + REPORT_INTERVAL_SECONDS:
            report_time, paths = time.monotonic(), list(scene_directory.glob("*.npz"))  # scenes may still be rendering
            if output_path:
                figures = " ".join(f"{n} {mean:.3f}" for n, mean in zip(terms, np.mean(history, axis=0), strict=True))
                click.echo(f"{report_time - start_time:.0f} s, step {step}, {len(paths)} scenes: {figures}")
                save_weights(average, output_path)
            history.clear()
    if output_path:
        save_weights(average, output_path)


@click.command()
@click.argument("scene_directory", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("output_path", type=click.Path(path_type=Path))
@click.option("--weights", "weights_path", type=click.Path(exists=True, path_type=Path), help="Instead of the shipped.")
@click.option("--seconds", type=float, required=True, help="Wall-clock time of the whole run.")
@click.option("--rate", default=1.5e-3, help="The peak learning rate.")
@click.option("--seed", default=0)
@click.option(
    "--jobs", "job_count", default=os.cpu_count(), help="Processes, which update the weights without locking."
)
def train_slots(
    scene_directory: Path, output_path: Path, weights_path: Path | None, seconds: float, rate: float, seed: int,
    job_count: int,
) -> None:  # fmt: skip
    """Trains on the output of `training.slot_scenes`, under a new light and camera at every step."""
    torch.set_num_threads(1)
    cv2.setNumThreads(0)
    network, deadline = SlotNetwork(), time.monotonic() + seconds
    load_weights(network, "slots", weights_path)
    install_bfloat16_kernels(network.share_memory())
    for index in range(1, job_count):
        arguments = network, scene_directory, rate, deadline, seed * job_count + index, None
        multiprocessing.get_context("fork").Process(target=_run_training, args=arguments, daemon=True).start()
    _run_training(network, scene_directory, rate, deadline, seed * job_count, output_path)


if __name__ == "__main__":
    train_slots()
