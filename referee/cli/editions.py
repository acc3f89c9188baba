"""`referee editions`"""

from pathlib import Path

import click

from calibration.editions.edition import PRESETS
from calibration.errors import EditionError, EditionExistsError
from engine.notation import normalize_color_name
from referee.cli import options
from referee.output import terminal
from referee.storage import editions
from referee.storage.settings import SettingsStore

overwrite_option = click.option("--overwrite", is_flag=True, help="Replace what is there, and keep the old version.")


def _is_default(name: str) -> bool:
    return normalize_color_name(options.load_settings().edition or "") == normalize_color_name(name)


@click.group("editions", invoke_without_command=True)
@click.pass_context
def command(context: click.Context) -> None:
    """List, show, choose, remove, restore and pass on editions."""
    if context.invoked_subcommand is None:
        context.invoke(list_editions)


@command.command("list")
def list_editions() -> None:
    """List saved editions and presets. A star marks the default."""
    default_key = normalize_color_name(options.load_settings().edition or "")
    saved_names = {normalize_color_name(name): name for name in editions.list_saved_names()}
    for key in dict.fromkeys([*saved_names, *PRESETS]):
        click.echo(f"{'*' if key == default_key else ' '} {saved_names.get(key, f'{key} (preset)')}")
    if restorable_names := editions.list_restorable_names():
        options.print_error(f"Earlier versions, for `referee editions restore`: {', '.join(restorable_names)}")


@command.command("show")
@click.argument("name")
def show_edition(name: str) -> None:
    """Show an edition's colors, key pegs and size."""
    click.echo("\n".join(terminal.format_edition(editions.load_edition(name))))


@command.command("use")
@click.argument("name")
def use_edition(name: str) -> None:
    """Make an edition the default; 'none' for everyday color names, without recognition."""
    if editions.is_edition_file(name):
        raise EditionError("A file cannot be the default. Add it first: referee editions add FILE")
    SettingsStore().update_settings({"edition": editions.load_edition(name).name or editions.NO_EDITION})


@command.command("remove")
@click.argument("name")
def remove_edition(name: str) -> None:
    """Remove a saved edition. It can be restored."""
    editions.remove_edition(name)
    if _is_default(name):
        SettingsStore().update_settings({"edition": None})


@command.command("restore")
@click.argument("name")
def restore_edition(name: str) -> None:
    """Bring back the version that was last replaced or removed. A second restore undoes the first."""
    click.echo(f"The earlier version of '{editions.restore_edition(name)}' is back.")


def _copy_edition(source: str, target: str, *, overwrite: bool) -> None:
    try:
        editions.save_edition(editions.load_edition(source), target, overwrite=overwrite)
    except EditionExistsError as error:
        raise EditionExistsError(f"{error} Choose another name, or give --overwrite.") from None
    click.echo(f"Saved as {editions.get_edition_path(target)}")


@command.command("export")
@click.argument("name")
@click.argument("file", type=Path)
@overwrite_option
def export_edition(name: str, file: Path, overwrite: bool) -> None:
    """Write an edition to a file, to pass to a friend."""
    if not editions.load_edition(name).colors:
        raise EditionError(f"'{name}' has no colors to export.")
    _copy_edition(name, str(file.absolute()), overwrite=overwrite)


@command.command("add")
@click.argument("file", type=Path)
@click.argument("name", required=False)
@overwrite_option
def add_edition(file: Path, name: str | None, overwrite: bool) -> None:
    """Save a friend's file among your editions."""
    name = name or file.stem.removesuffix(".edition")
    editions.validate_edition_name(name)
    _copy_edition(str(file.absolute()), name, overwrite=overwrite)
