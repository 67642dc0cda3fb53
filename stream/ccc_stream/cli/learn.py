"""`ccc learn`."""

import re
import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.table import Table

from ccc_core.errors import CccError
from ccc_core.model import DEFAULT_BUNDLE
from ccc_core.model.bundle import require_vacant
from ccc_core.model.manifest import LABEL_PATTERN, Learnt
from ccc_core.routing.reading import Models
from ccc_stream.cli.calibrate import PoolSettings
from ccc_stream.cli.options import EventsFile
from ccc_stream.cli.past import LabelOption, past_in
from ccc_stream.terminal import printable, score_label, with_progress

_MEASURES = {
    "auc": "AUC",
    "recall": "Removed posts that are flagged",
    "precision": "Flags that were removed",
    "flagged": "Posts that are flagged",
}


def learn(
    file: EventsFile,
    settings: PoolSettings,
    out: Annotated[Path, typer.Option(help="The new bundle's folder.")] = Path("learnt-model"),
    label: LabelOption = None,
    name: Annotated[str, typer.Option(help="The start of the new model's name.")] = "learnt",
) -> None:
    """Make a bundle that draws the line where your moderators do, from their past decisions."""
    from ccc_core.learning.learn import learn as learnt_bundle

    if not re.fullmatch(LABEL_PATTERN, name):
        raise CccError("--name takes up to 48 letters, digits, dots, hyphens and underscores")
    require_vacant(out)
    past = past_in(file, label, settings)
    if not any(each.judgement for each in past.posts):
        raise CccError("no post says whether it was removed; name that field with --label")
    scorer = settings.scorer()
    models = Models(scorer, settings.multilingual_scorer())
    ours = [each for each in past.posts if models.for_languages(each.case.language) is scorer]
    if others := len(past.posts) - len(ours):
        print(f"Left out {others:,} posts that the multilingual model reads.", file=sys.stderr)
    base, progress = settings.model or DEFAULT_BUNDLE, partial(with_progress, doing="Reading")
    bundle = learnt_bundle(past._replace(posts=ours), base, scorer, name, progress)
    bundle.write(out)
    assert bundle.manifest.learnt
    _show(bundle.manifest.learnt)
    print(f"Wrote {bundle.manifest.name}. Try it with --model {out}, or `ccc rollout add {out}`.")


def _show(learnt: Learnt) -> None:
    print(f"Learnt from {learnt.posts:,} posts, of which {learnt.removed:,} were removed.")
    if learnt.communities:
        print(f"With a line of their own: {printable(', '.join(learnt.communities))}.")
    table = Table(f"On the {learnt.held_back:,} latest, held back", "before", "after", box=None)
    for measure, words in _MEASURES.items():
        figures = (getattr(each, measure) for each in (learnt.before, learnt.after))
        table.add_row(words, *(score_label(each, ".1%") for each in figures))
    Console(highlight=False).print("", table, "", sep="\n")
