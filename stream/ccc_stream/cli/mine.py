"""`ccc mine`."""

import sys
from typing import Annotated

import typer

from ccc_core.errors import CccError
from ccc_core.model.scores import Scores
from ccc_core.routing.local import live_cases
from ccc_core.storage.spreadsheet import write_csv
from ccc_core.threads.case import Case
from ccc_stream.cli.calibrate import PoolSettings
from ccc_stream.cli.options import EventsFile
from ccc_stream.terminal import lines_with_progress, printable

# Training reads a column named `abuse` as the raters' label.
_HEADER = "id", "thread_id", "text", "parent", "delta", "sensitivity", "toxicity", "abuse_score"


def mine(
    file: EventsFile,
    settings: PoolSettings,
    top: Annotated[int, typer.Option(min=1, help="How many replies to pick.")] = 100,
) -> None:
    """Print the replies likeliest to depend on their parent, as CSV for raters."""
    scorer = settings.scorer()
    with lines_with_progress(file) as lines:
        cases, failed = live_cases(lines, settings.reader())
    if failed:
        print(f"Left out {failed:,} bad records; `ccc route` tells why.", file=sys.stderr)
    pool = [(case, scorer.score(case.post.own)) for case in cases if case.ancestors]
    if not pool:
        raise CccError(f"{file} has no reply whose parent is in the file or in its parent_text")
    pool.sort(key=lambda pair: pair[1].sensitivity or 0, reverse=True)
    write_csv(sys.stdout, [_HEADER, *(_row(*pair) for pair in pool[:top])])


def _row(case: Case, scores: Scores) -> list[object]:
    """Raters get the words that the model scores. The file may yet be printed, so it is tamed."""
    texts = case.comment.id, case.comment.thread_id, case.post.own, case.parent or ""
    tamed = ["\n".join(map(printable, text.splitlines())) for text in texts]
    return [*tamed, scores.delta, scores.sensitivity, scores.toxicity, scores.abuse]
