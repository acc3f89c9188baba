"""Renders and trains the locator at once, for a set time. See docs/retraining.md."""

import multiprocessing
import os
import random
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import click
import torch

from training.augmentation import INPUT_SHAPE, WINDOW_SHAPE, Augmenter, compose_batch
from training.cpu_kernels import install_bfloat16_kernels
from training.losses import compute_losses
from training.muon import Muon
from training.networks import Locator
from training.pool import RenderPool
from training.scenes.backgrounds import load_backgrounds
from training.scenes.deck import UInt8Array
from training.weights import load_weights, save_weights

STAGE_RATE_FACTORS = {"layer1": 0.08, "layer2": 0.15, "layer3": 0.35}
"""Low rates in the early stages keep what ImageNet taught about real images."""
DECAY_FRACTION = 0.75
"""The learning rate falls linearly over this last part of the run."""
WHOLE_CROP_PROBABILITY = 0.15
MAX_GRADIENT_NORM = 10
REPORT_INTERVAL_SECONDS = 30
CORE_COUNT = os.cpu_count() or 1


@dataclass(frozen=True, slots=True)
class Recipe:
    device: str
    batch_size: int
    learning_rate: float
    renders_per_step: float
    pool_capacity: int
    warmup_step_count: int
    averaging_rate: float
    """Of the weights' moving average, at every fourth step."""


CPU_RECIPE = Recipe("cpu", 16, 4e-4, 1.5, 1500, 40, 0.1)
GPU_RECIPE = Recipe("cuda", 64, 2e-3, 4, 24_000, 150, 0.015)


class Trainer:
    def __init__(self, model: Locator, pool: RenderPool, augmenter: Augmenter, batch_size: int) -> None:
        device = pool.renders.device
        self._model, self._pool, self._augmenter = model, pool, augmenter
        self.learning_rate = torch.zeros((), device=device)
        self.indices = torch.zeros(batch_size, dtype=torch.long, device=device)
        self.totals = torch.zeros(32, device=device)
        """Sums of the terms in `term_names` since it was last zeroed."""
        self.term_names: list[str] = []
        parameters = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
        hidden = {
            name
            for name, weight in parameters.items()
            if weight.ndim > 1 and weight.shape[1] > 3 and "head" not in name
        }
        factors = [(parameters[name], STAGE_RATE_FACTORS.get(name.split(".")[0], 1)) for name in sorted(hidden)]
        others = [weight for name, weight in parameters.items() if name not in hidden]
        is_cuda = device.type == "cuda"
        adam = torch.optim.AdamW(
            others, self.learning_rate, (0.9, 0.98), weight_decay=0, fused=is_cuda, capturable=is_cuda
        )
        self._optimizers = Muon(factors, self.learning_rate), adam

    def run_step(self) -> None:
        """On a CPU, most steps see windows. The others see half as many whole crops."""
        is_whole = self.indices.is_cuda or random.random() < WHOLE_CROP_PROBABILITY
        indices = self.indices[:: 2 if is_whole and not self.indices.is_cuda else 1]
        shape = INPUT_SHAPE if is_whole else WINDOW_SHAPE
        batch = self._augmenter.make_batch(self._pool.renders[indices], self._pool.labels[indices], shape)
        terms = compute_losses(self._model, batch)
        self._model.zero_grad()
        torch.stack([value for name, value in terms.items() if not name.endswith("%")]).sum().backward()
        terms["norm"] = torch.nn.utils.clip_grad_norm_(self._model.parameters(), MAX_GRADIENT_NORM)
        for optimizer in self._optimizers:
            optimizer.step()
        self.term_names = list(terms)
        self.totals[: len(terms)] += torch.stack(list(terms.values())).detach()

    def compile_step(self) -> Callable[[], None]:
        """Fuses kernels and captures the step in a CUDA graph. The pool fills in the meantime."""
        torch._dynamo.config.suppress_errors = True
        self._model.compile(dynamic=False)
        self._augmenter.compose_batch = torch.compile(compose_batch, dynamic=False)
        stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            for _ in range(3):
                self.run_step()
        with self._pool.lock:
            torch.cuda.synchronize()
            with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
                self.run_step()
        replay: Callable[[], None] = graph.replay
        return replay


def _run_training(
    model: Locator, recipe: Recipe, backgrounds: UInt8Array, seed: int, deadline: float, output_path: Path | None
) -> None:
    """Trains until `deadline` on the monotonic clock. With an `output_path`, reports and saves the moving average."""
    torch.manual_seed(seed)
    device, batch_size, use_gpu = recipe.device, recipe.batch_size, recipe is GPU_RECIPE
    pool = RenderPool(backgrounds, seed, recipe.pool_capacity, max(1, CORE_COUNT - 4) if use_gpu else 0, device)
    pool.requested_count = recipe.pool_capacity if use_gpu else 2 * batch_size
    trainer = Trainer(model.to(device), pool, Augmenter(torch.from_numpy(backgrounds).to(device)), batch_size)
    pool.wait_for_renders(2 * batch_size)
    trainer.indices.copy_(pool.draw_indices(batch_size))
    run_step = trainer.compile_step() if use_gpu else trainer.run_step
    state = model.state_dict()
    average = {name: value.detach().float().clone() for name, value in state.items()}
    averaged_names = [name for name, value in state.items() if value.is_floating_point()]

    start_time = report_time = time.monotonic()
    step, report_step, initial_count = 0, 0, pool.render_count
    trainer.totals.zero_()
    while (remaining := (deadline - time.monotonic()) / (deadline - start_time)) > 0:
        step += 1
        pool.requested_count = initial_count + int(step * recipe.renders_per_step) + 20
        trainer.learning_rate.fill_(
            recipe.learning_rate * min(step / recipe.warmup_step_count, 1, 0.01 + remaining / DECAY_FRACTION)
        )
        trainer.indices.copy_(pool.draw_indices(batch_size))
        run_step()
        if step % 4 == 0:
            pairs = [average[name] for name in averaged_names], [state[name] for name in averaged_names]
            torch._foreach_lerp_(*pairs, max(recipe.averaging_rate, 20 / (step + 16)))
            if not trainer.totals.isfinite().all():  # also keeps the host from running far ahead of the device
                raise click.ClickException(f"Training diverged at step {step}.")
        if output_path and time.monotonic() > report_time + REPORT_INTERVAL_SECONDS:
            means = zip(trainer.term_names, (trainer.totals / (step - report_step)).tolist(), strict=False)
            figures = " ".join(f"{name} {mean:.3f}" for name, mean in means)
            click.echo(f"{time.monotonic() - start_time:.0f} s, step {step}, {pool.render_count} renders: {figures}")
            report_time, report_step = time.monotonic(), step
            trainer.totals.zero_()
            save_weights(average, output_path)
    pool.close()
    if output_path:
        save_weights(average, output_path)


def _train_on_cpu(model: Locator, backgrounds: UInt8Array, seeds: range, deadline: float, output_path: Path) -> None:
    """One process for each seed updates the shared weights without locking, which is faster than threads."""
    model.freeze_early_stages()
    install_bfloat16_kernels(model.share_memory())
    context = multiprocessing.get_context("fork")
    for other_seed in seeds[1:]:
        arguments = model, CPU_RECIPE, backgrounds, other_seed, deadline, None
        context.Process(target=_run_training, args=arguments, daemon=True).start()
    _run_training(model, CPU_RECIPE, backgrounds, seeds[0], deadline, output_path)


@click.command()
@click.argument("mosaic_path", type=click.Path(exists=True, path_type=Path))
@click.argument("output_path", type=click.Path(path_type=Path))
@click.option("--weights", "weights_path", type=click.Path(exists=True, path_type=Path), help="Instead of the shipped.")
@click.option("--seconds", type=float, required=True, help="Wall-clock time of the whole run.")
@click.option("--seed", type=int, required=True, help="Selects the scenes. Give each run its own.")
@click.option("--jobs", "job_count", default=CORE_COUNT, help="Processes on a CPU.")
def train_locator(
    mosaic_path: Path, output_path: Path, weights_path: Path | None, seconds: float, seed: int, job_count: int
) -> None:
    """Trains the locator further, and writes the moving average of its weights to OUTPUT_PATH."""
    deadline = time.monotonic() + seconds
    torch.set_num_threads(1)  # before any fork
    sys.setswitchinterval(2e-4)  # the render thread needs the interpreter often and briefly
    backgrounds, model = load_backgrounds(mosaic_path), Locator().to(memory_format=torch.channels_last)
    load_weights(model, "locator", weights_path)
    if torch.cuda.device_count():
        torch.backends.cudnn.benchmark = torch.backends.cuda.matmul.allow_tf32 = True
        _run_training(model, GPU_RECIPE, backgrounds, seed, deadline, output_path)
    else:
        _train_on_cpu(model, backgrounds, range(seed * job_count, (seed + 1) * job_count), deadline, output_path)


if __name__ == "__main__":
    train_locator()
