"""What an evaluation found, as JSON or as tables."""

from pydantic import BaseModel

from ccc_core.rollout.intervals import Estimate
from ccc_export.evaluation.bias import GroupFlags
from ccc_export.evaluation.figures import Figure
from ccc_export.markdown import table

# Each measure's description and decimal places.
_MEASURES = {
    "auc": ("ROC AUC for sensitive posts", 1),
    "aupr": ("AUPR for sensitive posts", 1),
    "mse": ("MSE of δ", 4),
    "mse_ratio": ("MSE of δ over the best constant's", 2),
    "mae": ("MAE of δ", 4),
    "flips_caught": ("Flips among the top 10%, %", 1),
    "reviewed": ("Posts within the default review budget, %", 1),
    "sensitive": ("Sensitive posts, %", 1),
    "sensitive_in_top_100": ("Sensitive posts among the top 100, %", 1),
    "toxicity_auc": ("ROC AUC for toxic posts", 1),
    "toxicity_precision": ("Precision at toxicity 0.5, %", 1),
    "toxicity_recall": ("Recall at toxicity 0.5, %", 1),
    "toxicity_bias": ("Mean toxicity, predicted minus true", 3),
}


class Section(BaseModel):
    posts: int
    measures: dict[str, Estimate]

    def as_markdown(self, title: str) -> str:
        rows = [
            (name, f"{each.value:.{places}f}", f"{each.low:.{places}f} to {each.high:.{places}f}")
            for key, (name, places) in _MEASURES.items()
            if (each := self.measures.get(key))
        ]
        return table((f"{self.posts:,} {title}", "value", "95% interval"), rows)


class Evaluation(BaseModel):
    model: str
    rated: Section | None
    toxicity: Section | None
    figures: list[Figure]
    hatecheck: list[GroupFlags] | None

    def as_markdown(self) -> str:
        parts = [f"Model {self.model}"]
        if self.rated:
            parts.append(self.rated.as_markdown("posts rated both ways"))
        if self.toxicity:
            parts.append(self.toxicity.as_markdown("posts rated alone"))
        if self.figures:
            cells = (
                (
                    each.name,
                    f"{each.posts:,}",
                    f"{each.value:.1f}",
                    f"{each.low:.1f} to {each.high:.1f}",
                )
                for each in self.figures
            )
            parts.append(table(("measure", "posts", "value", "95% interval"), cells))
        if self.hatecheck:
            header = ("HateCheck group", "kind", "cases", "toxic, %", "sent to any review, %")
            rows = [
                (
                    flags.group,
                    "hateful" if flags.hateful else "harmless",
                    flags.cases,
                    f"{flags.toxic:.0f}",
                    f"{flags.reviewed:.0f}",
                )
                for flags in self.hatecheck
            ]
            parts.append(table(header, rows))
        return "\n\n".join(parts)
