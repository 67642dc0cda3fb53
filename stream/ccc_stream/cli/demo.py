"""`ccc demo`."""

import asyncio
import signal
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.text import Text

from ccc_core.events.files import open_events
from ccc_core.formats import read_file
from ccc_core.records import Decision, read_record
from ccc_core.routing.local import live_cases
from ccc_core.standing import standing_decisions
from ccc_stream.cli.dead_letters import print_by_cause
from ccc_stream.demo import SAMPLE_THREADS
from ccc_stream.demo.report import show_action, show_counts, show_decisions
from ccc_stream.kafka.names import Names
from ccc_stream.settings import RoutingSettings
from ccc_stream.terminal import excerpt

# Far more than a forum would sample, so that a few threads show some.
SAMPLE_SHARE = 0.25


async def demo(
    settings: RoutingSettings,
    file: Annotated[Path | None, typer.Argument(help="Your events. Unset: sample threads.")] = None,
    review: Annotated[
        bool, typer.Option("--console", help="Then open the review console, until Ctrl-C.")
    ] = False,
    http_port: Annotated[
        int, typer.Option(envvar="CCC_HTTP_PORT", min=0, max=65535, help="Its port. 0 picks one.")
    ] = 0,
) -> None:
    """Start a broker and a worker, stream threads through them, and show the decisions."""
    from ccc_stream.demo.forum import judge_and_undo, stand_in_forum
    from ccc_stream.demo.stack import running_stack
    from ccc_stream.kafka.publishing import publish
    from ccc_stream.kafka.reading import read_topics
    from ccc_stream.kafka.replaying import read_dead_letters

    if review and "sample_share" not in settings.model_fields_set:
        settings = settings.model_copy(update={"sample_share": SAMPLE_SHARE})
    if file is None:
        settings = settings.model_copy(update={"format": "ccc"})
    with open_events(file or SAMPLE_THREADS) as events:
        lines, read = list(read_file(events)), settings.reader()
    _unwind_on_signals()
    async with running_stack(settings) as stack:
        with Console(stderr=True).status(f"Routing {len(lines):,} events through a worker"):
            await publish(stack.settings, lines, read)
            await stack.until_routed()
        routed = read_topics(stack.settings, Names(stack.settings.prefix).routing)
        decisions = list(standing_decisions([read_record(m.value) async for m in routed]).values())
        letters = [letter async for letter in read_dead_letters(stack.settings)]

        console = Console(highlight=False)
        texts = {case.comment.id: case.comment.text for case in live_cases(lines, read)[0]}
        show_decisions(decisions, texts, console)
        print_by_cause(letters)
        flagged = [decision for decision in decisions if decision.route != "allow"]
        if flagged and not (file or review):
            worst = max(flagged, key=_raised_by_parent)
            console.print(
                Text("\nA stand-in moderator and forum, on ") + excerpt(f"“{worst.text}”")
            )
            for action in await judge_and_undo(stack, worst):
                show_action(action, console)
            console.print()
        show_counts(decisions, len(letters), console)
        if review:
            async with stand_in_forum(stack, lambda action: show_action(action, console)):
                await stack.serve_console(http_port, settings.policy)


def _raised_by_parent(decision: Decision) -> float:
    return (decision.scores.in_context or 0) - (decision.scores.alone or 0)


def _unwind_on_signals() -> None:
    """Left alone, these would end the process with its children still running."""
    task = asyncio.current_task()
    assert task
    for signum in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        task.get_loop().add_signal_handler(signum, task.cancel)
