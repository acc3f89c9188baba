"""The JSON file format of an edition."""

import json
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from calibration.editions.edition import Edition, KeyAppearance, KeyColor, Keys, PegColor, validate_edition
from calibration.errors import EditionError
from engine.errors import CodeError
from engine.notation import normalize_color_name, validate_color_names
from engine.rules import HOLE_COUNT_RANGE, MAX_ROW_COUNT, is_valid_name

EDITION_FORMAT = 1
MAX_EDITION_BYTE_COUNT = 100_000


def _normalize_token(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


type _Hex = Annotated[str, Field(pattern=r"^#[0-9a-f]{6}$"), BeforeValidator(_normalize_token)]


class _StoredModel(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _StoredColor(_StoredModel):
    name: str
    rgb: _Hex | None = None


class _StoredKey(BaseModel):
    name: str
    looks: Annotated[KeyAppearance, BeforeValidator(_normalize_token)]


class _StoredKeys(BaseModel):
    exact: _StoredKey = _StoredKey(name="black", looks="black")
    misplaced: _StoredKey = _StoredKey(name="white", looks="white")


class _StoredEdition(_StoredModel):
    format: int
    colors: list[_StoredColor]
    keys: _StoredKeys | None = None
    holes: Annotated[int, Field(ge=HOLE_COUNT_RANGE[0], le=HOLE_COUNT_RANGE[-1])] | None = None
    rows: Annotated[int, Field(ge=1, le=MAX_ROW_COUNT)] | None = None
    board_rgb: _Hex | None = None


def build_edition_document(edition: Edition) -> dict[str, object]:
    """The file's fields, except `format`."""
    keys = edition.keys and {"exact": edition.keys.exact, "misplaced": edition.keys.misplaced}
    return {
        "colors": [{"name": color.name, "rgb": color.rgb} for color in edition.colors],
        "keys": keys and {meaning: {"name": key.name, "looks": key.looks} for meaning, key in keys.items()},
        "holes": edition.hole_count,
        "rows": edition.row_count,
        "board_rgb": edition.board_rgb,
    }


def serialize_edition(edition: Edition) -> bytes:
    document = {"format": EDITION_FORMAT, **build_edition_document(edition)}
    return (json.dumps(document, indent=2, ensure_ascii=False) + "\n").encode()


def _convert_keys(stored: _StoredKeys) -> Keys:
    exact, misplaced = (KeyColor(normalize_color_name(key.name), key.looks) for key in (stored.exact, stored.misplaced))
    if not is_valid_name(exact.name) or not is_valid_name(misplaced.name):
        raise EditionError("a key color has no usable name")
    if exact.looks == misplaced.looks:
        raise EditionError(f"both key colors look {exact.looks}")
    return Keys(exact, misplaced)


def _convert_document(document: object, name: str) -> Edition:
    version = document.get("format") if isinstance(document, dict) else None
    if isinstance(version, int) and version > EDITION_FORMAT:
        raise EditionError("it was saved by a newer referee, so please upgrade")
    stored = _StoredEdition.model_validate(document)
    colors = tuple(PegColor(normalize_color_name(color.name), color.rgb) for color in stored.colors)
    validate_color_names([color.name for color in colors])
    if any((color.rgb is None) != (stored.board_rgb is None) for color in colors):
        raise EditionError("give an rgb value for the board and every color, or for none")
    keys = _convert_keys(stored.keys) if stored.keys else None
    return validate_edition(Edition(name, colors, keys, stored.holes, stored.rows, stored.board_rgb))


def parse_edition(content: bytes, name: str) -> Edition:
    try:
        if len(content) > MAX_EDITION_BYTE_COUNT:
            raise EditionError(f"it is larger than {MAX_EDITION_BYTE_COUNT:,} bytes")
        return _convert_document(json.loads(content), name)
    except ValidationError as error:
        detail = error.errors()[0]
        cause = f"{'.'.join(map(str, detail['loc']))}: {detail['msg']}" if detail["loc"] else "it is not a JSON object"
    except UnicodeDecodeError:
        cause = "its text encoding is unknown. Save it as UTF-8"
    except (ValueError, RecursionError) as error:
        cause = f"it is not a JSON file, or is damaged: {error}"
    except (EditionError, CodeError) as error:
        cause = str(error).rstrip(".")
    raise EditionError(f"The edition '{name}' cannot be used: {cause}.")
