"""`python -m referee` is the `referee` command."""

from referee.cli import run_cli

run_cli()
