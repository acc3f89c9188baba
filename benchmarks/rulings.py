"""Verifies rulings against brute force, and measures proof length and ruling time.

Usage: python -m benchmarks.rulings {verify,proofs,timing} [--count N] [--show N] [--seed N]
"""

import argparse
import random
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from itertools import count, islice

from calibration.editions.edition import Keys
from engine import deduction, verdict
from engine.deduction import Clue, CodeSpace
from engine.proof.prover import SHORT_PROOF_STEP_COUNT
from engine.rules import Rules
from engine.verdict import Row, evaluate_game
from referee.output.rulings import build_ruling
from tests.engine.oracle import COLORS, compute_feedback, corrupt_feedback, generate_game, verify_verdict

PLAYER_MODELS = {
    "whole": "random guesses, whole board",
    "first": "random guesses, up to the first contradiction",
    "consistent": "guesses that fit all earlier answers, up to the first contradiction",
}


def generate_contradictions(space: CodeSpace, model: str, row_counts: range, seed: int) -> Iterator[list[Row]]:
    """Uncracked games with one wrong answer that no code fits."""
    generator = random.Random(seed)
    while True:
        secret = space.decode_index(generator.randrange(space.size))
        row_count = generator.choice(row_counts)
        wrong_index = generator.randrange(row_count)
        clues: list[Clue] = []
        for index in range(row_count):
            if model == "consistent":
                guess = generator.choice(space.list_codes(space.find_codes(clues)))
            else:
                guess = space.decode_index(generator.randrange(space.size))
            keys = compute_feedback(guess, secret)
            clues.append((guess, corrupt_feedback(generator, keys, space.hole_count) if index == wrong_index else keys))
            if guess == secret or clues[-1][1].exact == space.hole_count:
                break
            if (model != "whole" or index == row_count - 1) and not space.find_codes(clues):
                yield [Row(guess, keys, "final") for guess, keys in clues]
                break


def verify_games(game_count: int, seed: int) -> None:
    statuses: Counter[str] = Counter()
    step_count = 0
    for game_seed in islice(count(seed), game_count):
        game = generate_game(game_seed, max_code_count=10**6 if game_seed % 50 == 0 else 50_000)
        result = evaluate_game(game.rows, game.secret, game.rules, game.color_names)
        try:
            verify_verdict(game, result)
            build_ruling(result, Keys(), reveal_secret=True)
        except Exception as error:
            error.add_note(f"seed={game_seed}")
            raise
        statuses[result.status] += 1
        step_count += len(result.proof.steps) if result.proof else 0
    print(f"{game_count} games agree with brute force: {dict(statuses)}; {step_count} proof steps verified")


def measure_proofs(game_count: int, seed: int, shown_count: int) -> None:
    space = CodeSpace(4, COLORS[:6])
    for model, description in PLAYER_MODELS.items():
        outcomes: Counter[str] = Counter()
        for index, rows in enumerate(islice(generate_contradictions(space, model, range(3, 11), seed), game_count)):
            result = evaluate_game(rows, None, Rules(), space.color_names)
            assert result.proof
            if result.proof.uses_cases:
                outcomes["enumeration" if result.proof.steps[-1].kind == "enumeration" else "two cases"] += 1
            else:
                outcomes["short" if len(result.proof.steps) <= SHORT_PROOF_STEP_COUNT else "longer"] += 1
            if index < shown_count:
                for number, (guess, keys) in result.proof.clues:
                    print(f"  {number}. {' '.join(guess)} {keys.exact} {keys.misplaced}")
                print(*build_ruling(result, Keys(), reveal_secret=False).reasons, "", sep="\n")
        print(f"{description}:", ", ".join(f"{name} {n / game_count:.1%}" for name, n in outcomes.most_common()))


def measure_timing(game_count: int, seed: int) -> None:
    """CPU time of `evaluate_game` and `build_ruling`, with every cache cleared first."""
    cases = [(4, 6, model, range(3, 11), game_count) for model in PLAYER_MODELS]
    for hole_count, color_count, model, row_counts, case_count in [
        *cases,
        (6, 10, "whole", range(12, 13), game_count // 10),
    ]:
        space, durations = CodeSpace(hole_count, COLORS[:color_count]), []
        for rows in islice(generate_contradictions(space, model, row_counts, seed), case_count):
            deduction._build_index.cache_clear()
            verdict._deduce_verdict.cache_clear()
            start = time.process_time()
            build_ruling(evaluate_game(rows, None, Rules(), space.color_names), Keys(), reveal_secret=False)
            durations.append(1000 * (time.process_time() - start))
        median, percentile = statistics.median(durations), statistics.quantiles(durations, n=100)[98]
        label = f"{hole_count}x{color_count} {model}"
        print(f"{label}: median {median:.1f} ms, p99 {percentile:.1f}, max {max(durations):.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measurement", choices=["verify", "proofs", "timing"])
    parser.add_argument("--count", type=int, help="games: 10000 for verify, else 1000 per player model")
    parser.add_argument("--show", type=int, default=0, help="proofs to print per player model")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.measurement == "verify":
        verify_games(arguments.count or 10_000, arguments.seed)
    elif arguments.measurement == "proofs":
        measure_proofs(arguments.count or 1000, arguments.seed, arguments.show)
    else:
        measure_timing(arguments.count or 1000, arguments.seed)


if __name__ == "__main__":
    main()
