"""`ccc calibrate`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ccc_core.errors import CccError
from ccc_core.model import DEFAULT_BUNDLE, recalibrate
from ccc_core.records import DeadLetter, Decision
from ccc_core.routing.local import route_lines
from ccc_core.routing.pipeline import Pipeline
from ccc_core.routing.policy import Policy
from ccc_core.standing import standing_decisions
from ccc_stream.cli.options import EventsFile
from ccc_stream.settings import InputSettings, ModelSettings
from ccc_stream.terminal import lines_with_progress, printable


class PoolSettings(InputSettings, ModelSettings):
    pass


def live_replies(file: Path, settings: PoolSettings) -> list[Decision]:
    """Each live reply once, on its newest text, if the model reads its language."""
    scorer = settings.scorer()
    # With every reply under review, each carries its text, and its parent even if that came late.
    pipeline = Pipeline(lambda _: scorer, Policy(review_budget=1))
    with lines_with_progress(file) as lines:
        records = list(route_lines(lines, pipeline, settings.reader()))
    for letter in (each for each in records if isinstance(each, DeadLetter)):
        print(f"skipped line {letter.offset}: {printable(letter.cause)}", file=sys.stderr)
    standing = standing_decisions(each for each in records if not isinstance(each, DeadLetter))
    return [each for each in standing.values() if each.route == "review_thread" and each.understood]


def calibrate(
    file: EventsFile,
    settings: PoolSettings,
    out: Annotated[Path, typer.Option(help="The new bundle's folder.")] = Path("calibrated-model"),
) -> None:
    """Make a bundle whose review budget holds on your forum, from a sample of its events."""
    if out.exists() and any(out.iterdir()):
        raise CccError(f"{out} is not empty; name another folder with --out")
    policy, replies = Policy(), live_replies(file, settings)
    priorities = [policy.thread_priority(reply.scores, reply.evidence) or 0 for reply in replies]
    recalibrate(settings.model or DEFAULT_BUNDLE, priorities, out)
    print(f"Calibrated on {len(replies):,} replies. Use it with CCC_MODEL={out}")
