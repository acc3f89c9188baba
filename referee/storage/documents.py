"""Validates stored JSON against dataclass schemas. Pydantic is imported on first use, as it takes 0.1 s to load."""

import json
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine.errors import RefereeError
from referee.errors import StorageError

if TYPE_CHECKING:
    from pydantic import TypeAdapter


@cache
def get_adapter(schema: type) -> TypeAdapter[Any]:
    from pydantic import TypeAdapter

    return TypeAdapter(schema)


def build_damage_error(path: Path, cause: object) -> StorageError:
    """Omits the invalid input value, which may be part of a secret."""
    from pydantic import ValidationError

    if isinstance(cause, ValidationError):
        first_error = cause.errors()[0]
        cause = ": ".join(filter(None, [".".join(map(str, first_error["loc"])), first_error["msg"]]))
    return StorageError(f"{path} is damaged ({str(cause).rstrip('.')}).")


def parse_json[T](content: bytes, schema: type[T], path: Path) -> T:
    untyped_schema: type = schema
    try:
        value: T = get_adapter(untyped_schema).validate_json(content)
    except (ValueError, RefereeError) as error:
        raise build_damage_error(path, error) from None
    return value


def check_format_version(content: bytes, max_version: int, path: Path) -> None:
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise build_damage_error(path, error) from None
    if not isinstance(document, dict) or not isinstance(document.get("format"), int):
        raise build_damage_error(path, "it has no format version")
    if document["format"] > max_version:
        raise StorageError(f"{path} was saved by a newer referee. Please upgrade.")
