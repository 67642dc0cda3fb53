"""The demo's decisions, as a moderator would want to read them."""

from collections import Counter
from collections.abc import Mapping, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ccc_core.records.actions import Action
from ccc_core.records.decisions import ROUTES, Decision, why
from ccc_core.routing.policy import Policy
from ccc_stream.terminal import excerpt, route_label, score_label

MOST_ROWS = 30
_NO_PARENT = {
    "root": "(starts the thread)",
    "missing": "(parent not seen)",
    "deleted": "(parent deleted)",
}


def show_decisions(
    decisions: Sequence[Decision], texts: Mapping[str, str], console: Console
) -> None:
    """`texts` fills in what the allow topic leaves out."""
    table = Table("Post, under its parent", box=box.SIMPLE_HEAD, leading=1, pad_edge=False)
    table.add_column("Alone", justify="right", no_wrap=True)
    table.add_column("In thread", justify="right", no_wrap=True)
    table.add_column("Route and reason", width=30)
    for decision in sorted(decisions, key=_urgency)[:MOST_ROWS]:
        reason = Text(why(decision), "dim")
        post = excerpt(decision.text or texts.get(decision.comment_id, ""))
        in_context = decision.scores.in_context
        table.add_row(
            Text("\n").join([_parent(decision, texts), post]),
            score_label(decision.scores.alone),
            "" if in_context is None else score_label(in_context),
            Text("\n").join([route_label(decision.route), reason]),
        )
    console.print(table)
    if len(decisions) > MOST_ROWS:
        console.print(f"These are the {MOST_ROWS} most urgent. `ccc route` prints them all.")
    console.print("The scores are the chance that a post is abusive, read alone and in its thread.")


def show_counts(decisions: Sequence[Decision], dead_letters: int, console: Console) -> None:
    counts = Counter(decision.route for decision in decisions)
    routes = ", ".join(f"{counts[route]:,} {route}" for route in ROUTES)
    console.print(f"{len(decisions):,} comments: {routes}; {dead_letters:,} dead letters.")


def show_action(action: Action, console: Console) -> None:
    said = "undoes that" if action.verdict == "retracted" else f"says {action.verdict}"
    line = f"A moderator {said}, and the forum is told: {action.action} {action.comment_id}"
    console.print(Text("  ") + excerpt(line))


def _urgency(decision: Decision) -> tuple[bool, int, float]:
    priority = Policy().thread_priority(decision.scores, decision.evidence)
    return decision.reason != "self_harm", ROUTES.index(decision.route), -(priority or 0)


def _parent(decision: Decision, texts: Mapping[str, str]) -> Text:
    if not decision.context.ancestors:
        return Text(_NO_PARENT[decision.context.status], "dim italic")
    parent = decision.context.ancestors[0]
    text = parent.text or texts.get(parent.id or "", "(parent sent with the post)")
    return Text.assemble("> ", excerpt(text, 100), style="dim")
