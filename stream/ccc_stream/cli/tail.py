"""`ccc tail`."""

import sys
from typing import Annotated

import typer
from rich.console import Console
from rich.text import Text

from ccc_core.errors import CccError
from ccc_core.model.scores import Scores
from ccc_core.records.decisions import REASONS_IN_WORDS, Decision, RoutingRecord, read_record
from ccc_core.standing import precedence
from ccc_stream.kafka.names import Names
from ccc_stream.settings import ClusterSettings
from ccc_stream.terminal import (
    excerpt,
    json_line,
    printable,
    route_label,
    score_label,
)


async def tail(
    settings: ClusterSettings,
    json: Annotated[bool, typer.Option("--json", help="One JSON record a line.")] = False,
    follow: Annotated[bool, typer.Option(help="Wait for more, once all is shown.")] = True,
    old: Annotated[bool, typer.Option(help="Begin with what the topics already hold.")] = True,
) -> None:
    """Show the routing topics, less repeats and records that a newer one has overtaken."""
    from ccc_stream.kafka import rights

    async with rights.using(settings, rights.on_topics("Read", *Names(settings.prefix).routing)):
        await _show(settings, json=json, follow=follow, old=old)


async def _show(settings: ClusterSettings, *, json: bool, follow: bool, old: bool) -> None:
    from ccc_stream.kafka.reading import read_topics

    console = Console(highlight=False, soft_wrap=True)
    shown: dict[str, tuple[tuple[float, int], str]] = {}
    topics = Names(settings.prefix).routing
    async for message in read_topics(settings, topics, follow=follow, skip_old=not old):
        try:
            record = read_record(message.value or b"")
        except CccError as error:
            where = f"{message.topic}, partition {message.partition}, offset {message.offset}"
            print(f"ccc: {where}: {printable(str(error))}", file=sys.stderr)
            continue
        rank, held = precedence(record.revision, record.route), shown.get(record.comment_id)
        if held and (rank < held[0] or (rank, record.decision_id) == held):
            continue
        shown[record.comment_id] = rank, record.decision_id
        if json:
            print(json_line(record), flush=True)
        elif record.reason != "superseded":
            console.print(_summary(record))


def _summary(record: RoutingRecord) -> Text:
    label = route_label(record.route)
    label.align("left", len("review_thread"))
    reason = REASONS_IN_WORDS.get(record.reason, record.reason)
    parts = [label, excerpt(record.comment_id), excerpt(reason)]
    parts[-1].stylize("dim")
    if isinstance(record, Decision):
        parts.insert(2, Text(_in_short(record.scores)))
        if record.text:
            parts.append(excerpt(record.text, 80))
    return Text("  ").join(parts)


def _in_short(scores: Scores) -> str:
    alone = f"{'toxicity' if scores.abuse is None else 'abuse'} {score_label(scores.alone)}"
    in_context = "" if scores.in_context is None else f", {scores.in_context:.2f} in context"
    return f"{alone}{in_context}, δ {score_label(scores.delta, '+.2f')}"
