"""`referee rules`"""

from typing import Any

import click

from engine.rules import Rules
from referee.cli import options
from referee.output.rulebook import build_rulebook
from referee.storage.rules_schema import serialize_rules
from referee.storage.settings import SettingsStore


@click.command("rules")
@options.add_rule_options
@click.option("--classic", is_flag=True, help="Start again from the classic rules.")
@options.json_option
def command(classic: bool, as_json: bool, **rule_options: Any) -> None:
    """Print tonight's rules. Options change them, and the change is remembered."""
    patch = serialize_rules(Rules()) | {"guesses": 0, "players": None} if classic else {}
    patch |= {key: value for key, value in rule_options.items() if value is not None}
    settings = options.load_settings()
    if patch:
        settings = SettingsStore().update_settings(patch)
    if as_json:
        options.print_json(serialize_rules(settings.rules))
        return
    for question, answer in build_rulebook(settings.rules, options.load_default_edition(settings)):
        click.secho(question, bold=True)
        click.echo(click.wrap_text(answer, 100, "  ", "  "))
