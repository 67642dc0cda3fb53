"""`ccc calibrate` and `ccc mine`: what unlabelled traffic is good for."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from ccc_core.errors import CccError
from ccc_core.judge import Judge
from ccc_core.model import DEFAULT_BUNDLE, recalibrate
from ccc_core.policy import Policy
from ccc_core.records import DeadLetter, Decision, RoutingRecord
from ccc_core.router import route_lines
from ccc_core.spreadsheet import write_csv
from ccc_core.standing import standing_decisions
from ccc_stream.cli.options import EventsFile
from ccc_stream.cli.terminal import lines_with_progress, printable
from ccc_stream.settings import InputSettings, ModelSettings


class PoolSettings(InputSettings, ModelSettings):
    pass


def _replies(file: Path, settings: PoolSettings) -> list[Decision]:
    """Each live reply once, on its newest text."""
    scorer = settings.scorer()
    # With every reply under review, each carries its text, and its parent even if that came late.
    judge = Judge(lambda _: scorer, Policy(review_budget=1))

    def records() -> Iterator[RoutingRecord]:
        with lines_with_progress(file) as lines:
            for record in route_lines(lines, judge, settings.reader()):
                if isinstance(record, DeadLetter):
                    print(
                        f"skipped line {record.offset}: {printable(record.cause)}", file=sys.stderr
                    )
                else:
                    yield record

    return [d for d in standing_decisions(records()).values() if d.route == "review_thread"]


def calibrate(
    file: EventsFile,
    settings: PoolSettings,
    out: Annotated[Path, typer.Option(help="The new bundle's folder.")] = Path("calibrated-model"),
) -> None:
    """Make a bundle whose review budget holds on your forum, from a sample of its events."""
    if out.exists() and any(out.iterdir()):
        raise CccError(f"{out} is not empty; name another folder with --out")
    sensitivities = [reply.scores.sensitivity or 0 for reply in _replies(file, settings)]
    recalibrate(settings.model or DEFAULT_BUNDLE, sensitivities, out)
    print(f"Calibrated on {len(sensitivities):,} replies. Use it with CCC_MODEL={out}")


def mine(
    file: EventsFile,
    settings: PoolSettings,
    top: Annotated[int, typer.Option(min=1, help="How many replies to pick.")] = 100,
) -> None:
    """Print the replies likeliest to depend on their parent, as CSV for raters."""
    pool = [reply for reply in _replies(file, settings) if reply.context.ancestors]
    if not pool:
        raise CccError(f"{file} has no reply whose parent is in the file or in its parent_text")
    pool.sort(key=lambda reply: reply.scores.sensitivity or 0, reverse=True)
    header = ["id", "thread_id", "text", "parent", "delta", "sensitivity", "toxicity"]
    rows = [
        [d.comment_id, d.thread_id, d.text, d.context.ancestors[0].text, *dict(d.scores).values()]
        for d in pool[:top]
    ]
    if sys.stdout.isatty():
        rows = [[printable(c) if isinstance(c, str) else c for c in row] for row in rows]
    write_csv(sys.stdout, [header, *rows])
