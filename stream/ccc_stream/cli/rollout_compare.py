"""`ccc rollout compare`."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from pydantic import ValidationError
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ccc_core.errors import CccError, explain
from ccc_core.events.files import Line
from ccc_core.records.decisions import ROUTES
from ccc_core.rollout import comparison
from ccc_core.rollout.accuracy import Accuracy, accuracy
from ccc_core.rollout.comparison import Comparison
from ccc_core.rollout.intervals import Estimate
from ccc_core.rollout.trials import Opinion, Trial, try_both
from ccc_core.routing.local import live_cases
from ccc_stream.cli import rollout_verdicts
from ccc_stream.kafka.names import Names
from ccc_stream.settings import ClusterSettings, InputSettings, ModelSettings
from ccc_stream.settings.models import RegistrySettings
from ccc_stream.settings.routing import PolicySettings
from ccc_stream.terminal import (
    excerpt,
    json_line,
    lines_with_progress,
    printable,
    route_label,
    score_label,
)


class CompareSettings(
    RegistrySettings, InputSettings, ModelSettings, ClusterSettings, PolicySettings
):
    pass


async def compare(
    settings: CompareSettings,
    file: Annotated[Path | None, typer.Argument(help="Events. Unset: shadow traffic.")] = None,
    candidate: Annotated[
        str | None, typer.Option(help="Unset: the shadow, else the canary, else the newest.")
    ] = None,
    top: Annotated[int, typer.Option(min=0, help="How many differences to list.")] = 10,
    verdicts: Annotated[
        bool,
        typer.Option(
            "--verdicts",
            help="Also score both against moderators: the verdict topic, or the file's toxicity.",
        ),
    ] = False,
    json: Annotated[bool, typer.Option("--json", help="As one JSON object.")] = False,
) -> None:
    """Show what a candidate would change, against the live model."""
    history = settings.require_registry().read()
    plan = history.plan
    others = [version for version in history.versions if version != plan.live]
    if not (chosen := candidate or plan.shadow or plan.canary or next(reversed(others), None)):
        raise CccError("the registry has no version but the live one; `ccc rollout add` one")
    name = history.find(chosen)
    if file:
        with lines_with_progress(file) as read:
            lines = list(read)
        labels = rollout_verdicts.in_file(lines, file) if verdicts else {}
        trials, texts = _from_file(lines, file, plan.live, name, settings)
    else:
        from ccc_stream.kafka import rights

        names = Names(settings.prefix)
        needed = rights.on_topics("Read", names.shadow, *[names.verdicts] * verdicts)
        async with rights.using(settings, needed):
            trials, texts = await _from_shadow_traffic(name, settings), {}
            labels = await rollout_verdicts.on_topic(settings) if verdicts else {}
    result = comparison.compare(trials, texts, top)
    if verdicts:
        judged = rollout_verdicts.matched(trials, labels, texts)
        result = result.model_copy(update={"verdicts": accuracy(judged, top)})
    if json:
        print(json_line(result))
    else:
        _show(result, Console(highlight=False, markup=False))


def _from_file(
    lines: list[Line], file: Path, live: str | None, candidate: str, settings: CompareSettings
) -> tuple[list[Trial], dict[str, str]]:
    registry = settings.require_registry()
    old = settings.scorer(registry.bundle(live) if live else None)
    new = settings.scorer(registry.bundle(candidate))
    cases, failed = live_cases(lines, settings.reader())
    if not cases:
        raise CccError(f"{file} has no comment to compare on; `ccc route` tells why lines fail")
    if failed:
        print(f"Left out {failed:,} bad records; `ccc route` tells why.", file=sys.stderr)
    with Console(stderr=True).status(f"Scoring {len(cases):,} posts with both models"):
        policy = settings.load_policy()
        trials = [try_both(case, old, new, policy) for case in cases]
    return trials, {case.comment.id: case.comment.text for case in cases}


async def _from_shadow_traffic(candidate: str, settings: ClusterSettings) -> list[Trial]:
    """Its trials against the model that was live when it was last a shadow."""
    from ccc_stream.kafka.reading import read_topics

    trials, latest = [], (0, "")
    async for message in read_topics(settings, [Names(settings.prefix).shadow]):
        try:
            trial = Trial.model_validate_json(message.value or b"")
        except ValidationError as error:
            where = f"{message.topic}, offset {message.offset}"
            raise CccError(f"{where} is no shadow record of version 1: {explain(error)}") from None
        if trial.candidate.model == candidate:
            trials.append(trial)
            latest = max(latest, (message.timestamp, trial.live.model))
    if not trials:
        raise CccError(f"no shadow traffic for {candidate}; shadow it, or name a file of events")
    return [trial for trial in trials if trial.live.model == latest[1]]


def _show(result: Comparison, console: Console) -> None:
    sides = result.live, result.candidate
    table = Table("", "live", "candidate", box=None)
    table.add_row("model", *(printable(side.model) for side in sides))
    for route in ROUTES:
        table.add_row(route_label(route), *(f"{side.shares[route]:.1%}" for side in sides))
    table.add_row("posts to review", *(f"{side.reviews:,}" for side in sides))
    table.add_row("cost per post", *(f"{side.seconds_per_post * 1000:.1f} ms" for side in sides))
    console.print(table)
    console.print(f"\nAgreement: {result.agreement:.1%} of {result.posts:,} posts keep their route")
    if result.load_change is None:
        console.print(f"Moderators' load: from no posts to {result.candidate.reviews:,}")
    else:
        console.print(f"Moderators' load: {result.load_change:+.1%}")
    if result.differences:
        console.print("\nWhere they differ most (abuse, in context, toxicity, δ, sensitivity):")
    for each in result.differences:
        _show_post(each, each.text, "", console)
    if result.verdicts:
        _show_accuracy(result.verdicts, console)


def _show_accuracy(result: Accuracy, console: Console) -> None:
    console.print(f"\nAgainst {result.posts:,} verdicts, {result.toxic:,} of them toxic")
    table = Table("with 95% intervals", "live", "candidate", "gain", box=None)
    rows = {"AUC": result.auc, "toxic flagged": result.recall, "flags upheld": result.precision}
    for name, row in rows.items():
        table.add_row(name, _range(row.live), _range(row.candidate), _range(row.gain, "+"))
    console.print(table)
    if result.disputes:
        console.print("\nJudged posts that only one of them flags, the candidate's mistakes first:")
    for each in result.disputes:
        _show_post(each, each.text, f", judged {'toxic' if each.toxic else 'harmless'}", console)


def _range(estimate: Estimate | None, sign: str = "") -> str:
    if estimate is None:
        return "?"
    value, low, high = (f"{100 * each:{sign}.0f}" for _, each in estimate)
    return f"{value} ({low} to {high})"


def _show_post(trial: Trial, text: str | None, remark: str, console: Console) -> None:
    console.print(Text("\n") + excerpt(f"{trial.comment_id} in thread {trial.thread_id}") + remark)
    if text:
        console.print(Text("  ") + excerpt(text))
    console.print(Text.assemble("  ", _opinion(trial.live), " → ", _opinion(trial.candidate)))


def _opinion(opinion: Opinion) -> Text:
    shown = "abuse", "in_context", "toxicity", "delta", "sensitivity"
    scores = ", ".join(score_label(getattr(opinion.scores, name)) for name in shown)
    return Text.assemble(route_label(opinion.route), f" ({scores})")
