"""`ccc route --against`: what a new policy would change."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import tee, zip_longest
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ccc_core.errors import BadRecord, CccError
from ccc_core.events.files import Line
from ccc_core.events.parsing import Format
from ccc_core.records.decisions import ROUTES, Decision, RoutingRecord, why
from ccc_core.routing.local import decide_lines
from ccc_core.routing.pipeline import Pipeline
from ccc_core.routing.policy_file import read_policy
from ccc_core.standing import standing_decisions
from ccc_stream.cli.route_summary import failures_in_words
from ccc_stream.settings import RoutingSettings
from ccc_stream.terminal import excerpt, lines_with_progress, route_label

EXAMPLES = 3


def show_changes(file: Path, old_policy: Path, settings: RoutingSettings) -> None:
    before = read_policy(old_policy, settings.default_rules)
    new = settings.pipeline()
    old = replace(new, policy=before)
    with lines_with_progress(file) as lines:
        pairs, failed = _under_both(lines, (old, new), settings.reader())
    if not pairs:
        raise CccError(f"{file} has no comment to compare on; `ccc route` tells why lines fail")
    counts = Counter[str](), Counter[str]()
    failed_rules = Counter[str]()
    moves: dict[tuple[str, str, str], list[Decision]] = defaultdict(list)
    for was, now in pairs:
        counts[0][was.route] += 1
        counts[1][now.route] += 1
        failed_rules.update(now.failed_rules)
        if was.route != now.route:
            moves[(now.community or "").casefold(), was.route, now.route].append(now)
    if failed:
        print(f"Left out {failed:,} bad records; `ccc route` tells why.", file=sys.stderr)
    if failed_rules:
        print(failures_in_words(failed_rules), file=sys.stderr)

    console = Console(highlight=False, markup=False)
    table = Table("", f"old: {old.policy.name}", f"new: {new.policy.name}", box=None)
    for route in ROUTES:
        table.add_row(route_label(route), *(f"{count[route]:,}" for count in counts))
    console.print(table)
    moved = sum(map(len, moves.values()))
    console.print(f"\n{moved:,} of {counts[1].total():,} posts would change their route.")
    for (community, source, target), posts in sorted(moves.items(), key=lambda m: -len(m[1])):
        where = Text(" in ") + excerpt(community) if community else ""
        heading = f"\n{len(posts):,} from ", route_label(source), " to ", route_label(target), where
        console.print(Text.assemble(*heading))
        for post in posts[:EXAMPLES]:
            console.print(Text("  ") + excerpt(f"{post.comment_id}: {post.text}"))
            if target != "allow" or post.rule:
                console.print(Text("    ") + excerpt(why(post)), style="dim")


def _under_both(
    lines: Iterable[Line], pipelines: tuple[Pipeline, Pipeline], read: Format
) -> tuple[list[tuple[Decision, Decision]], int]:
    """Each live post's two decisions, and how many records fail.

    The runs keep in step, so the second finds most readings in the scorer's cache.
    """
    runs = [decide_lines(own, each, read) for own, each in zip(tee(lines), pipelines, strict=True)]
    steps = list(zip_longest(*((made for *_, made in run) for run in runs)))
    old = standing_decisions(made for made, _ in steps if isinstance(made, RoutingRecord))
    new = standing_decisions(made for _, made in steps if isinstance(made, RoutingRecord))
    failed = sum(isinstance(made, BadRecord) for _, made in steps)
    return [(old[comment], now) for comment, now in new.items() if comment in old], failed
