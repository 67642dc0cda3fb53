"""What `ccc backtest` and `ccc learn` share: an export, and the field that holds its decisions."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ccc_core.learning.history import Past, read_past
from ccc_core.learning.labels import Label
from ccc_stream.settings import InputSettings
from ccc_stream.terminal import lines_with_progress, printable

LabelOption = Annotated[
    str | None,
    typer.Option(
        metavar="FIELD[=VALUES]",
        help="The field that says whether a post was removed, like status=spam,trash. Unset: "
        "metadata.removed, removed, or the verdict in the console's export.",
    ),
]


def past_in(file: Path, label: str | None, settings: InputSettings) -> Past:
    with lines_with_progress(file) as lines:
        past = read_past(lines, settings.reader(), Label.parse(label))
    for caveat in caveats(past):
        print(printable(caveat), file=sys.stderr)
    return past


def caveats(past: Past) -> list[str]:
    judged = [each.judgement.removed for each in past.posts if each.judgement]
    found = []
    if past.failures:
        found += [f"Left out {len(past.failures):,} bad records, such as {past.failures[0]}."]
    if past.textless:
        found += [f"Left out {past.textless:,} removed posts whose text is gone."]
    if past.deletes and not judged:
        cure = "If moderators removed them, add --label action=delete."
        found += [f"Left out {past.deletes:,} deleted posts. {cure}"]
    if judged and all(judged):
        cure = "If the unmarked ones were, write --label FIELD=true."
        found += [f"No post is marked as kept, so every judged flag counts as upheld. {cure}"]
    return found
