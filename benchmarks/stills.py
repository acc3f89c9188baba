"""Scores `referee read` on labelled images: `python -m benchmarks.stills DIRECTORY`."""

import json
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

import click
import cv2
import numpy as np

from benchmarks.harness import REFEREE, use_temporary_home

type Json = dict[str, Any]
type PegPair = tuple[str, str | None, str | None]
"""A location, the expected name and the actual one."""

HIGH_CONFIDENCE = 0.99
ENCODINGS = {"png": [], "webp": [cv2.IMWRITE_WEBP_QUALITY, 90]} | {
    f"q{quality}.jpg": [cv2.IMWRITE_JPEG_QUALITY, quality] for quality in (75, 85, 95)
}


def read_images(paths: Sequence[Path]) -> list[Json]:
    output = subprocess.run([*REFEREE, "read", "--json", *paths], capture_output=True, text=True, check=False).stdout
    return [json.loads(line) for line in output.splitlines()]


def is_accused(reading: Json) -> bool:
    return bool(reading["found"] and reading["verdict"]["status"] in ("wrong_keys", "contradiction"))


def _pair_rows(truth: Json, reading: Json) -> list[tuple[int, tuple[Json, Json]]]:
    empty: Json = {"guess": [None] * truth["holes"], "exact": 0, "misplaced": 0}
    return list(enumerate(zip_longest(truth["rows"], reading["rows"], fillvalue=empty), 1))


def _pair_pegs(truth: Json, reading: Json) -> list[PegPair]:
    rows = _pair_rows(truth, reading)
    pegs = [(f"row {number}", *pair) for number, (a, b) in rows for pair in zip_longest(a["guess"], b["guess"])]
    if reading["secret"] and truth.get("secret"):
        pegs += [("secret", *pair) for pair in zip_longest(truth["secret"], reading["secret"])]
    return pegs


def _match_names(pegs: list[PegPair]) -> dict[str | None, str | None]:
    """Green may be called "light green", but always the same, and never like another color."""
    names: dict[str | None, str | None] = {None: None}
    for (expected, actual), _ in Counter((expected, actual) for _, expected, actual in pegs).most_common():
        if actual and expected in actual.split() and actual not in names.values():
            names.setdefault(expected, actual)
    return names


def list_assertions(truth: Json, reading: Json) -> Iterator[tuple[str, float, bool]]:
    """For each code hole and key count that a reading states: its kind, its confidence, and whether it is right."""
    names = _match_names(_pair_pegs(truth, reading))
    for _, (expected_row, row) in _pair_rows(truth, reading)[: len(reading["rows"])]:
        confidences = row["confidence"]
        for expected, actual, confidence in zip(
            expected_row["guess"], row["guess"], confidences["guess"], strict=False
        ):
            if actual != "?":
                yield "Code holes", confidence, actual == names.get(expected, "")
        if row["exact"] is not None:
            yield (
                "Key counts",
                confidences["keys"],
                all(row[key] == expected_row[key] for key in ("exact", "misplaced")),
            )


def list_misses(truth: Json, reading: Json) -> Iterator[tuple[str, str]]:
    """Each way in which a reading falls short: "unsure" or "wrong", and a description."""
    if not reading["found"]:
        yield "unsure", reading["reason"]
        return
    for key in ("holes", "row_count"):
        if truth[key] not in (None, reading[key]):
            yield "unsure" if reading[key] is None else "wrong", f"{key} {reading[key]}"
    rows, pegs = _pair_rows(truth, reading), _pair_pegs(truth, reading)
    names = _match_names(pegs)
    for location, expected, actual in pegs:
        if actual != names.get(expected, ""):
            yield "unsure" if actual == "?" else "wrong", f"{location} {expected} as {actual}"
    for number, (expected_row, row) in rows:
        if (counts := (row["exact"], row["misplaced"])) != (expected_row["exact"], expected_row["misplaced"]):
            yield "unsure" if None in counts else "wrong", f"row {number} keys as {counts}"
    if truth.get("fair") and is_accused(reading):
        yield "wrong", "a fair game accused"


def _list_groups(truth: Json) -> list[str]:
    tilt = "0-30" if truth["tilt"] <= 30 else "31-50" if truth["tilt"] <= 50 else "51-65"
    flags = [key.replace("_", " ") for key in ("pegs_visible", "holes_visible") if truth.get(key)]
    return ["all", f"tilt: {tilt}", *flags, *(f"{key}: {truth[key]}" for key in ("light", "fault") if key in truth)]


def print_scores(paths: Sequence[Path], *, verbose: bool) -> None:
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    assertions: dict[str, list[tuple[float, bool]]] = defaultdict(list)
    for path, reading in zip(paths, read_images(paths), strict=True):
        truth = json.loads(path.with_suffix(".json").read_text())
        misses = sorted(list_misses(truth, reading), reverse=True)
        outcome = misses[0][0] if misses else "right"
        if misses and verbose:
            click.echo(f"{path.name}: {outcome}: {'; '.join(description for _, description in misses[:5])}")
        for kind, confidence, is_right in list_assertions(truth, reading) if reading["found"] else ():
            band = "from" if confidence >= HIGH_CONFIDENCE else "under"
            assertions[f"{kind}, confidence {band} {HIGH_CONFIDENCE}"].append((confidence, is_right))
        for group in _list_groups(truth):
            tallies[group].update({"boards": 1, outcome: 1, "accused": is_accused(reading)})
    click.echo("| Group | Boards | Right | Unsure | Wrong | Falsely accused |\n" + "| --- " * 6 + "|")
    for group, tally in sorted(tallies.items()):
        counts = f"{tally['unsure']} | {tally['wrong']} | {tally['accused']}"
        click.echo(f"| {group} | {tally['boards']} | {tally['right'] / tally['boards']:.1%} | {counts} |")
    click.echo("\n| Stated | Count | Mean confidence | Right |\n" + "| --- " * 4 + "|")
    for group, pairs in sorted(assertions.items()):
        mean_confidence, right_fraction = np.mean(pairs, axis=0)
        click.echo(f"| {group} | {len(pairs)} | {mean_confidence:.1%} | {right_fraction:.1%} |")


def _summarize_reading(reading: Json) -> object:
    rows = [(row["guess"], row["exact"], row["misplaced"]) for row in reading.get("rows", [])]
    return rows, reading.get("holes"), reading.get("row_count"), reading.get("verdict", {}).get("status")


def print_stability(paths: Sequence[Path], output_directory: Path) -> None:
    """Saves each image again in every one of ENCODINGS, and shifted by a pixel."""
    equal_count, copy_count = 0, 0
    for path in paths:
        if (image := cv2.imread(str(path))) is None:
            raise click.ClickException(f"Cannot read {path}.")
        copies = [output_directory / f"copy.{suffix}" for suffix in (*ENCODINGS, "shifted.png")]
        for copy_path, parameters in zip(copies, ENCODINGS.values(), strict=False):
            cv2.imwrite(str(copy_path), image, parameters)
        cv2.imwrite(str(copies[-1]), image[1:, 1:])
        lossless, *others = map(_summarize_reading, read_images(copies))
        equal_count, copy_count = equal_count + others.count(lossless), copy_count + len(others)
        if others.count(lossless) < len(others):
            click.echo(f"{path.name}: {len(others) - others.count(lossless)} copies differ")
    click.echo(f"{equal_count} of {copy_count} copies read the same as the PNG: {equal_count / copy_count:.1%}")


@click.command()
@click.argument("directory", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--verbose", is_flag=True, help="Print each miss.")
@click.option("--stability", is_flag=True, help="Compare the readings of re-encoded copies instead.")
def main(directory: Path, verbose: bool, stability: bool) -> None:
    paths = sorted(path for path in directory.iterdir() if path.suffix in (".jpg", ".png"))
    with use_temporary_home() as home_directory:
        if stability:
            print_stability(paths, home_directory)
        else:
            print_scores(paths, verbose=verbose)


if __name__ == "__main__":
    main()
