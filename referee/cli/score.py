"""`referee score`"""

import click

from engine.errors import CodeError
from engine.notation import parse_code, parse_color_names
from engine.scoring import score_guess
from referee.cli import options


@click.command("score")
@click.argument("secret")
@click.argument("guess")
@options.colors_option
@options.json_option
def command(secret: str, guess: str, colors: str | None, as_json: bool) -> None:
    """Give the key pegs that GUESS earns against SECRET. Any color names will do."""
    try:
        color_names = () if colors is None else parse_color_names(colors)
        secret_code, guess_code = (
            parse_code(text, color_names, allow_unknown_names=not color_names) for text in (secret, guess)
        )
        feedback = score_guess(guess_code, secret_code)
    except CodeError as error:
        raise click.UsageError(str(error)) from None
    if as_json:
        options.print_json({"exact": feedback.exact, "misplaced": feedback.misplaced})
    else:
        click.echo(f"{feedback.exact} exact, {feedback.misplaced} misplaced")
