"""`ccc backtest`."""

import math
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import orjson
import typer

from ccc_core.errors import CccError
from ccc_core.learning.backtest import Backtest, Findings, route_past
from ccc_core.learning.history import Past, learnt_by
from ccc_core.model import OnnxScorer
from ccc_core.model.bundle import bundle_path
from ccc_core.routing.pipeline import Pipeline
from ccc_core.routing.policy_file import read_policy
from ccc_core.storage.atomic import atomically
from ccc_stream.cli.options import EventsFile
from ccc_stream.cli.past import LabelOption, caveats, past_in
from ccc_stream.settings import InputSettings, ModelSettings
from ccc_stream.settings.routing import PolicySettings
from ccc_stream.terminal import with_progress

_HEADLINES = "recall", "precision", "auc"


class BacktestSettings(InputSettings, ModelSettings, PolicySettings):
    pass


def backtest(
    file: EventsFile,
    settings: BacktestSettings,
    out: Annotated[
        Path | None,
        typer.Option(help="The page to write. Unset: report.html, or none with --json."),
    ] = None,
    label: LabelOption = None,
    flags_a_day: Annotated[
        float | None, typer.Option(min=0, help="Find the threshold for about this load.")
    ] = None,
    recall: Annotated[
        float | None,
        typer.Option(min=0, max=1, help="Find the threshold that catches this share of removals."),
    ] = None,
    against: Annotated[Path | None, typer.Option(help="A policy file to compare with.")] = None,
    against_model: Annotated[
        Path | None, typer.Option(help="A model to compare with.", parser=bundle_path)
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print the figures.")] = False,
) -> None:
    """Show what would have been flagged in an export, beside what your moderators removed."""
    from ccc_stream.backtest.page import page

    out = out or (None if json else Path("report.html"))
    if out and out.exists() and not (out.is_file() and out.suffix.lower() in (".html", ".htm")):
        raise CccError(f"--out would replace {out}, which is no page; name a file like report.html")
    if not all(math.isfinite(each or 0) for each in (flags_a_day, recall)):
        raise CccError("--flags-a-day and --recall take numbers")
    pipelines = _pipelines(settings, against, against_model)
    past = past_in(file, label, settings)
    flattery = [*_flattery(past, pipelines)]
    for each in flattery:
        print(each, file=sys.stderr)
    tests = [_tested(past, each) for each in pipelines]
    findings = [each.findings(flags_a_day, recall) for each in tests]
    if out:
        with atomically(out) as draft:
            notes = [*caveats(past), *flattery]
            text = page(file.name, past, notes, tests, findings, flags_a_day, recall)
            draft.write_text(text, "utf-8")
        print(f"{_summary(findings[0])} Wrote {out}.", file=sys.stderr if json else sys.stdout)
    if json:
        figures, *other = map(_figures, findings)
        print(orjson.dumps(figures | {"against": next(iter(other), None)}).decode())


def _pipelines(
    settings: BacktestSettings, policy: Path | None, model: Path | None
) -> list[Pipeline]:
    scorer, multilingual = settings.scorer(), settings.multilingual_scorer()
    ours = Pipeline(lambda _: scorer, settings.load_policy(), multilingual=multilingual)
    if not (policy or model):
        return [ours]
    other = settings.scorer(model) if model else scorer
    rules = read_policy(policy, settings.default_rules) if policy else ours.policy
    return [ours, replace(ours, scorer_for_thread=lambda _: other, policy=rules)]


def _flattery(past: Past, pipelines: list[Pipeline]) -> Iterator[str]:
    for scorer in {each.scorer_for_thread("") for each in pipelines}:
        if isinstance(scorer, OnnxScorer) and (seen := learnt_by(scorer.line, past.posts).sum()):
            yield f"{scorer.name} learnt from {seen:,} of these posts, which flatters it."


def _tested(past: Past, pipeline: Pipeline) -> Backtest:
    name = pipeline.scorer_for_thread("").name
    return Backtest(route_past(with_progress(past.posts, name), pipeline), name)


def _figures(findings: Findings) -> dict[str, Any]:
    """The headlines as plain numbers. Their intervals are under `total`."""
    estimates = {name: getattr(findings.total, name) for name in _HEADLINES}
    return {name: each and each.value for name, each in estimates.items()} | findings.model_dump()


def _summary(findings: Findings) -> str:
    total = findings.total
    caught = f", with {total.recall.value:.0%} of the removed ones" if total.recall else ""
    return f"{total.flags:,} of {total.posts:,} posts are flagged{caught}."
