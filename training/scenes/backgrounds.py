"""Textures for tables, lids and reflections: `python -m training.scenes.backgrounds MOSAIC DIRECTORY...`."""

from pathlib import Path

import click
import cv2
import numpy as np

from training.scenes import textures
from training.scenes.deck import UInt8Array

TILE_SIDE = 256
"""Equals PHOTO in tracer.cu."""
MOSAIC_SIDE_TILES = 20
MIN_FILE_BYTES = 15_000
MIN_TILE_CONTRAST = 12


def load_backgrounds(mosaic_path: Path) -> UInt8Array:
    """RGB tiles: the mosaic's photographs, then as many procedural tables."""
    mosaic = cv2.imread(str(mosaic_path))
    if mosaic is None:
        raise click.ClickException(f"Cannot read the mosaic {mosaic_path}.")
    rows = mosaic[..., ::-1].reshape(-1, TILE_SIDE, mosaic.shape[1] // TILE_SIDE, TILE_SIDE, 3)
    tiles, rng = rows.swapaxes(1, 2).reshape(-1, TILE_SIDE, TILE_SIDE, 3), np.random.default_rng(0)
    tables = [np.sqrt(textures.draw_table(rng, TILE_SIDE)) * 255 for _ in tiles]
    return np.concatenate([tiles, np.array(tables, np.uint8)]).astype(np.uint8)


@click.command()
@click.argument("mosaic_path", type=click.Path(path_type=Path))
@click.argument("directories", nargs=-1, type=click.Path(exists=True, path_type=Path))
def build_mosaic(mosaic_path: Path, directories: tuple[Path, ...]) -> None:
    """Tiles random square crops of the JPEG files under DIRECTORIES."""
    paths = sorted(path for root in directories for path in root.rglob("*.jpg") if path.stat().st_size > MIN_FILE_BYTES)
    if not paths:
        raise click.ClickException(f"No JPEG file of over {MIN_FILE_BYTES} bytes was found.")
    rng, tiles = np.random.default_rng(0), list[UInt8Array]()
    while len(tiles) < MOSAIC_SIDE_TILES**2:
        if (image := cv2.imread(str(paths[rng.integers(len(paths))]))) is None:
            continue
        side = int(min(image.shape[:2]) * rng.uniform(0.5, 1))
        top, left = rng.integers(np.array(image.shape[:2]) - side + 1)
        tile = cv2.resize(image[top : top + side, left : left + side], (TILE_SIDE,) * 2, interpolation=cv2.INTER_AREA)
        if tile.std() > MIN_TILE_CONTRAST:
            tiles.append(np.asarray(tile, np.uint8))
    rows = [np.hstack(tiles[start : start + MOSAIC_SIDE_TILES]) for start in range(0, len(tiles), MOSAIC_SIDE_TILES)]
    cv2.imwrite(str(mosaic_path), np.vstack(rows), [cv2.IMWRITE_JPEG_QUALITY, 85])


if __name__ == "__main__":
    build_mosaic()
