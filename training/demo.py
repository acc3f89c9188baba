"""Renders the bundled demo game: `python -m training.demo MOSAIC`."""

from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from engine.scoring import Code, score_guess
from training.filming import VideoWriter
from training.games import Script, ScriptedRow, draw_setting, list_keys, write_game
from training.scenes.backgrounds import load_backgrounds
from training.scenes.plastics import draw_named_plastics
from training.scenes.style import draw_style

DEMO_STREAM = 7
DEMO_PATH = Path(__file__).parent.parent / "referee" / "demo" / "game.mp4"
COLOR_NAMES = ("red", "green", "blue", "yellow", "white", "purple")
SECRET: Code = ("purple", "red", "green", "blue")
GUESSES: tuple[Code, ...] = (
    ("red", "red", "blue", "blue"),
    ("red", "green", "green", "yellow"),
    ("white", "red", "green", "blue"),
    SECRET,
)
TILT_DEGREES, MIN_PITCH_PIXELS, HAND_MARGIN_PIXELS = 28, 48, 300


@click.command()
@click.argument("mosaic_path", type=click.Path(exists=True, path_type=Path))
@click.option("--seed", default=5, help="Selects the board. Tests need one whose secret is in view.")
def render_demo(mosaic_path: Path, seed: int) -> None:
    """Four guesses on a board of eight rows. The second is answered wrongly, and then mended."""
    rng, backgrounds, setting = np.random.default_rng([DEMO_STREAM, seed]), load_backgrounds(mosaic_path), None
    rows = [ScriptedRow(guess, list_keys(score_guess(guess, SECRET)), (0, 1, 2, 3)) for guess in GUESSES]
    rows[1] = replace(rows[1], keys=(1, 1), is_mended=True)
    script = Script(SECRET, rows)
    while setting is None or setting.pitch < MIN_PITCH_PIXELS:
        style = draw_style(rng, everyday_only=True)
        key_names = tuple(plastic.name for plastic in style.key_plastics)
        if (style.hole_count, style.row_count, style.secret_mount, key_names) == (4, 8, "deck", ("black", "white")):
            style = replace(style, code_plastics=draw_named_plastics(rng, COLOR_NAMES))
            setting = draw_setting(rng, style, script, backgrounds, TILT_DEGREES)
    writer = VideoWriter(rng, setting, DEMO_PATH, lambda seconds: np.ones(3), noise_sigma=1)
    writer.hand_margin_pixels = HAND_MARGIN_PIXELS
    write_game(rng, setting, script, writer, DEMO_PATH, "neutral")


if __name__ == "__main__":
    render_demo()
