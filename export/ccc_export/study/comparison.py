"""The paper's table 2: every system on the same three random 80/10/10 splits."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from ccc_export.metrics import Labels, auc, caught, sensitivity_metrics
from ccc_export.study.baselines import Prediction, baselines
from ccc_export.study.encoders import EncoderSystems
from ccc_export.study.settings import StudySettings
from ccc_export.study.split import Split

BUDGETS = np.linspace(0, 1, 51)


class Trial(BaseModel):
    """One system on one split."""

    metrics: dict[str, float]
    flips_caught_by_budget: list[float]


def compare(
    splits: Sequence[Split], settings: StudySettings, data: dict[str, dict[str, str]], work: Path
) -> dict[str, list[Trial]]:
    trials: dict[str, list[Trial]] = {}
    systems = [EncoderSystems(s, seed, settings, data, work) for seed, s in enumerate(splits)]
    name = f"BERTr on {Path(settings.encoder).name}"
    for each in systems:
        predictions = {
            **baselines(each.split, each.seed),
            name: each.paper(settings.encoder),
            f"{name}, with the parent": each.paper(settings.encoder, with_parent=True),
            **each.multitask(),
        }
        for system, prediction in predictions.items():
            trials.setdefault(system, []).append(_judge(each.split, prediction))
    if settings.second_encoder:
        prediction = systems[0].paper(settings.second_encoder, epochs=settings.second_epochs)
        name = f"BERTr on {Path(settings.second_encoder).name}, first split"
        trials[name] = [_judge(splits[0], prediction)]
    return trials


def _judge(split: Split, prediction: Prediction) -> Trial:
    labels = Labels.of(split.test)
    one_sided = auc(labels.sensitive * (labels.delta > 0), prediction.ranking, labels.weight)
    curve = caught(labels.flip, prediction.ranking, labels.weight, BUDGETS)
    return Trial(
        metrics=sensitivity_metrics(labels, *prediction) | {"auc_one_sided": one_sided},
        flips_caught_by_budget=curve.round(2).tolist(),
    )
