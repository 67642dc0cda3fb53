"""The `ccc` command. Each command imports Faust or Kafka only if it needs them."""

import sys
from importlib import import_module
from io import TextIOWrapper
from typing import cast

import typer

from ccc_core.errors import CccError
from ccc_stream.cli import accounts, rollout
from ccc_stream.cli.options import with_settings
from ccc_stream.terminal import printable

app = typer.Typer(
    help="Routes abusive comments to review, with their thread where it matters.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
# Each is a function in the module of the same name.
for name in (
    *("up", "demo", "route", "worker", "doctor", "broker", "topics", "publish", "tail"),
    *("dead_letters", "backtest", "learn", "calibrate", "mine"),
    *("ingest", "serve", "schema", "console", "act"),
):
    app.command()(with_settings(getattr(import_module(f"{__name__}.{name}"), name)))
app.add_typer(rollout.app, name="rollout")
app.add_typer(accounts.app, name="accounts")


def main() -> None:
    # JSON is UTF-8, whatever the locale.
    for stream in (sys.stdout, sys.stderr):
        cast(TextIOWrapper, stream).reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="ccc")
    except (CccError, OSError) as error:
        sys.exit(f"ccc: {printable(str(error))}")
