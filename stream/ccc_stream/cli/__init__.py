"""The `ccc` command. Each command imports Faust or Kafka only if it needs them."""

import sys
from io import TextIOWrapper
from typing import cast

import typer

from ccc_core.errors import CccError
from ccc_stream.cli import (
    calibrating,
    cluster,
    console,
    dead_letters,
    demo,
    plug_in,
    rollout,
    route,
    streaming,
)
from ccc_stream.cli.options import with_settings
from ccc_stream.cli.terminal import printable

app = typer.Typer(
    help="Routes comments whose toxicity depends on their thread to full-thread review.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    demo.demo,
    route.route,
    cluster.worker,
    cluster.broker,
    cluster.topics,
    streaming.publish,
    streaming.tail,
    dead_letters.dead_letters,
    calibrating.calibrate,
    calibrating.mine,
):
    app.command()(with_settings(command))
app.add_typer(plug_in.app)
app.add_typer(console.app)
app.add_typer(rollout.app, name="rollout")


def main() -> None:
    # JSON is UTF-8, whatever the locale.
    for stream in (sys.stdout, sys.stderr):
        cast(TextIOWrapper, stream).reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="ccc")
    except (CccError, OSError) as error:
        sys.exit(f"ccc: {printable(str(error))}")
