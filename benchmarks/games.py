"""Scores `referee watch` on films with truth files, and times it against decoding: `python -m benchmarks.games DIR`.

Beside each NAME.mp4, NAME.json holds `secret`, `colors` and `events`. An event has the fields of the expected call,
and in seconds: `after` (the earliest), optionally `before` (the latest) and `clear` (when the hand has left).
"""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from benchmarks.harness import REFEREE, use_temporary_home

type Json = dict[str, Any]

SCORED_CALLS = {"guess", "wrong_keys", "contradiction", "changed", "answer_altered", "code_differs", "game_over"}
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


def score_calls(truth: Json, output: str, *, is_blind: bool) -> GameScore:
    unmatched_calls = [call for call in map(json.loads, output.splitlines()) if call["event"] in SCORED_CALLS]
    expected_calls = [event for event in truth["events"] if is_blind or event["event"] != "contradiction"]
    missed_calls, delays = [], []
    for expected in expected_calls:
        if call := next((c for c in unmatched_calls if is_expected_call(expected, c, is_blind=is_blind)), None):
            unmatched_calls.remove(call)
            if expected.get("clear", -1) >= 0:  # A film can begin after its first guesses.
                delays.append(call["t"] - expected["clear"])
        elif not expected.get("optional"):
            missed_calls.append(expected)
    return GameScore(len(expected_calls), missed_calls, unmatched_calls, delays)


@click.command()
@click.argument("directory", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", "name_pattern", default="*", help="A glob of names, without .mp4.")
@click.option("--blind", "is_blind", is_flag=True, help="Do not pass the secret.")
@click.option("--timing/--no-timing", "has_timing", default=True, help="Also decode each film with OpenCV alone.")
def main(directory: Path, name_pattern: str, is_blind: bool, has_timing: bool) -> None:
    scores, watch_runs, decoding_runs = [], [], []
    for path in sorted(directory.glob(f"{name_pattern}.mp4")):
        truth = json.loads(path.with_suffix(".json").read_text())
        options = [
            "--colors",
            ",".join(truth["colors"]),
            *([] if is_blind else ["--secret", ",".join(truth["secret"])]),
        ]
        with use_temporary_home():
            watch_runs.append(run_process([*REFEREE, "watch", path, "--no-page", "--mute", "--json", *options]))
        if has_timing:
            decoding_runs.append(run_process([sys.executable, "-c", DECODING_SCRIPT, path]))
        scores.append(score := score_calls(truth, watch_runs[-1].output, is_blind=is_blind))
        click.echo(f"{path.stem}: worst delay {max(score.delays, default=float('nan')):.2f} s")
        for label, calls in (("missed", score.missed_calls), ("false", score.false_calls)):
            for call in calls:
                click.echo(f"  {label}: {json.dumps(call)}")
    if not scores:
        raise click.ClickException(f"{directory} has no film that matches {name_pattern}.mp4")
    totals: dict[str, float] = {
        "games": len(scores),
        "flawless": sum(not score.missed_calls and not score.false_calls for score in scores),
        "calls": sum(score.call_count for score in scores),
        "missed": sum(len(score.missed_calls) for score in scores),
        "false": sum(len(score.false_calls) for score in scores),
        "peak_megabytes": round(max(run.peak_megabytes for run in watch_runs)),
    }
    if delays := [delay for score in scores for delay in score.delays]:
        totals |= {"median_delay": statistics.median(delays), "worst_delay": max(delays)}
    for field in ("wall_seconds", "cpu_seconds") if has_timing else ():
        watching, decoding = (sum(getattr(run, field) for run in runs) for runs in (watch_runs, decoding_runs))
        totals |= {field: watching, f"{field}_over_decoding": watching / decoding}
    click.echo(json.dumps({name: round(value, 2) for name, value in totals.items()}))


if __name__ == "__main__":
    main()
