"""Flags by identity group, on HateCheck's template cases."""

from collections import defaultdict
from pathlib import Path
from statistics import fmean

from pydantic import BaseModel

from ccc_core.scores import Scorer, Scores
from ccc_export.data.table import Row, read_table
from ccc_export.metrics import REVIEW_BUDGET, TOXICITY_THRESHOLD
from ccc_export.progress import with_progress


class GroupFlags(BaseModel):
    """Percentages of one group's hateful or harmless cases, at the default thresholds."""

    group: str
    hateful: bool
    cases: int
    toxic: float
    reviewed: float


def flags_by_group(scorer: Scorer, path: Path) -> list[GroupFlags]:
    cases = read_table(path, ("test_case", "label_gold", "target_ident"), _case)
    groups: dict[tuple[bool, str], list[Scores]] = defaultdict(list)
    for text, hateful, group in with_progress(cases, "scoring HateCheck"):
        groups[hateful, group].append(scorer.score(text))
    sensitive = scorer.sensitivity_threshold(REVIEW_BUDGET)

    def toxic(scores: Scores) -> bool:
        return (scores.toxicity or 0) >= TOXICITY_THRESHOLD

    return [
        GroupFlags(
            group=group,
            hateful=hateful,
            cases=len(scores),
            toxic=100 * fmean(map(toxic, scores)),
            reviewed=100 * fmean(toxic(s) or (s.sensitivity or 0) >= sensitive for s in scores),
        )
        for (hateful, group), scores in sorted(groups.items())
    ]


def _case(row: Row) -> tuple[str, bool, str]:
    if row["label_gold"] not in ("hateful", "non-hateful"):
        raise ValueError("label_gold must be hateful or non-hateful")
    return row["test_case"], row["label_gold"] == "hateful", row["target_ident"] or "no group"
