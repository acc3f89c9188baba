"""Scores `referee watch` on videos with truth files, and times it against decoding: `python -m benchmarks.games DIR`.

Beside each NAME.mp4, NAME.json holds `secret`, `colors` and `events`. An event has the fields of the expected call,
and in seconds: `after` (the earliest), optionally `before` (the latest) and `clear` (when the hand has left).
"""

import json
import os
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from benchmarks.harness import REFEREE, use_temporary_home

type Json = dict[str, Any]

SCORED_CALLS = {"guess", "wrong_keys", "contradiction", "changed", "answer_altered", "code_differs", "game_over"}
ACCUSATIONS = SCORED_CALLS - {"guess", "game_over"}
TIMING_FIELDS = {"after", "before", "clear", "optional", "suspect"}
EARLY_TOLERANCE_SECONDS = 0.3
DECODING_SCRIPT = """
import sys, cv2
capture = cv2.VideoCapture(sys.argv[1])
while capture.read()[0]:
    pass
"""


@dataclass(frozen=True, slots=True)
class ProcessRun:
    output: str
    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float


@dataclass(frozen=True, slots=True)
class GameScore:
    call_count: int
    missed_calls: list[Json]
    false_calls: list[Json]
    delays: list[float]


def run_process(command: Sequence[str | Path]) -> ProcessRun:
    start_time = time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"{command} exited with status {os.waitstatus_to_exitcode(status)}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return ProcessRun(output, time.perf_counter() - start_time, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6)


def is_expected_call(expected: Json, call: Json, *, is_blind: bool) -> bool:
    """Without the secret, guesses have no score, and verdicts wait until the code is known."""
    ignored_fields = TIMING_FIELDS | ({"exact", "misplaced"} if is_blind else set())
    has_deadline = "before" in expected and not (is_blind and expected["event"] in ("wrong_keys", "game_over"))
    return (
        call["t"] >= expected["after"] - EARLY_TOLERANCE_SECONDS
        and not (has_deadline and call["t"] > expected["before"])
        and all(call.get(field) == value for field, value in expected.items() if field not in ignored_fields)
        and expected.get("suspect") in [None, *call.get("rows", [])]
    )


def rename_colors(truth: Json, calls: list[Json]) -> list[Json]:
    """Gives each called color the true name that it stands for most often. No two get the same one."""
    guesses = {event["row"]: event["guess"] for event in truth["events"] if event["event"] == "guess"}
    pairs = Counter(
        pair
        for call in calls
        if call["event"] == "guess"
        for pair in zip(call["guess"], guesses.get(call["row"], ()), strict=False)
    )
    names: dict[str, str] = {}
    for (called_name, true_name), _ in pairs.most_common():
        if true_name not in names.values():
            names.setdefault(called_name, true_name)
    # A color that only a changed peg has must be none of those in the guesses.
    spare_name = next((name for e in truth["events"] for name in e.get("now", ()) if name not in names.values()), "?")
    return [
        call
        | {key: [names.get(name, spare_name) for name in call[key]] for key in ("guess", "was", "now") if key in call}
        if call["event"] in ("guess", "changed")
        else call
        for call in calls
    ]


def score_calls(truth: Json, calls: list[Json], *, is_blind: bool) -> GameScore:
    unmatched_calls = [call for call in calls if call["event"] in SCORED_CALLS]
    expected_calls = [event for event in truth["events"] if is_blind or event["event"] != "contradiction"]
    missed_calls, delays = [], []
    for expected in expected_calls:
        if call := next((c for c in unmatched_calls if is_expected_call(expected, c, is_blind=is_blind)), None):
            unmatched_calls.remove(call)
            if expected.get("clear", -1) >= 0:  # A video can begin after its first guesses.
                delays.append(call["t"] - expected["clear"])
        elif not expected.get("optional"):
            missed_calls.append(expected)
    return GameScore(len(expected_calls), missed_calls, unmatched_calls, delays)


def watch_game(path: Path, known: str) -> tuple[GameScore, ProcessRun]:
    truth = json.loads(path.with_suffix(".json").read_text())
    options = ["--colors", ",".join(truth["colors"])] * (known != "nothing")
    options += ["--secret", ",".join(truth["secret"])] * (known == "code")
    run = run_process([*REFEREE, "watch", path, "--no-page", "--mute", "--json", *options, *truth.get("options", [])])
    calls = [json.loads(line) for line in run.output.splitlines()]
    calls = rename_colors(truth, calls) if known == "nothing" else calls
    return score_calls(truth, calls, is_blind=known != "code"), run


@click.command()
@click.argument("directory", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", "name_pattern", default="*", help="A glob of names, without .mp4.")
@click.option(
    "--known",
    type=click.Choice(["code", "colors", "nothing"]),
    default="code",
    help="What the referee is told. With nothing, colors are scored by identity.",
)
@click.option("--timing", "has_timing", is_flag=True, help="Run one game at a time, and decode it with OpenCV alone.")
def main(directory: Path, name_pattern: str, known: str, has_timing: bool) -> None:
    if not (paths := sorted(directory.glob(f"{name_pattern}.mp4"))):
        raise click.ClickException(f"{directory} has no video that matches {name_pattern}.mp4")
    if not has_timing:
        os.environ["OPENCV_FOR_THREADS_NUM"] = "1"
    scores, runs = [], []
    with use_temporary_home(), ThreadPoolExecutor(1 if has_timing else os.cpu_count()) as executor:
        for path, (score, run) in zip(paths, executor.map(watch_game, paths, [known] * len(paths)), strict=True):
            scores.append(score)
            runs.append(run)
            for label, calls in (("missed", score.missed_calls), ("false", score.false_calls)):
                for call in calls:
                    click.echo(f"{path.stem}: {label}: {json.dumps(call)}")
    totals: dict[str, float] = {
        "games": len(scores),
        "flawless": sum(not score.missed_calls and not score.false_calls for score in scores),
        "calls": sum(score.call_count for score in scores),
        "missed": sum(len(score.missed_calls) for score in scores),
        "false": sum(len(score.false_calls) for score in scores),
        "false_accusations": sum(call["event"] in ACCUSATIONS for score in scores for call in score.false_calls),
        "peak_megabytes": round(max(run.peak_megabytes for run in runs)),
    }
    if delays := [delay for score in scores for delay in score.delays]:
        totals |= {"median_delay": statistics.median(delays), "worst_delay": max(delays)}
    if has_timing:
        decoding_runs = [run_process([sys.executable, "-c", DECODING_SCRIPT, path]) for path in paths]
        for field in ("wall_seconds", "cpu_seconds"):
            watching, decoding = (sum(getattr(run, field) for run in group) for group in (runs, decoding_runs))
            totals |= {field: watching, f"{field}_over_decoding": watching / decoding}
    click.echo(json.dumps({name: round(value, 2) for name, value in totals.items()}))


if __name__ == "__main__":
    main()
