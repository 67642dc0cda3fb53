"""How well heat forecasts an attack, beside the worst `abuse` so far."""

from collections.abc import Sequence

from ccc_core.model.heat import Heat
from ccc_export.evaluation.figures import Figure, percentage, ranking_figure
from ccc_export.heat.forecasts import NATURAL, Forecast

_THRESHOLDS = (0.1, 0.15, 0.2)


def judge(heat: Heat, forecasts: Sequence[Forecast]) -> list[Figure]:
    figures = []
    for source in dict.fromkeys(each.source for each in forecasts):
        own = [each for each in forecasts if each.source == source]
        attacks, chances = [each.is_attack for each in own], [heat.of(e.line(heat)) for e in own]
        worst = [max(said.reading.scores.abuse or 0 for said in each.posts) for each in own]
        figures += ranking_figure(f"{source}: AUC of heat", attacks, chances)
        figures += ranking_figure(f"{source}: AUC of the worst abuse", attacks, worst)
        if source == NATURAL:
            figures += _at_natural_rates(attacks, chances)
    return figures


def _at_natural_rates(attacks: Sequence[bool], chances: Sequence[float]) -> list[Figure]:
    figures = percentage(f"{NATURAL}: replies that attack", attacks)
    for threshold in _THRESHOLDS:
        pairs = [
            (attack, chance >= threshold) for attack, chance in zip(attacks, chances, strict=True)
        ]
        name = f"{NATURAL}, from {threshold}"
        figures += percentage(f"{name}: false alarms", (hot for attack, hot in pairs if not attack))
        figures += percentage(f"{name}: attacks foreseen", (hot for attack, hot in pairs if attack))
        figures += percentage(
            f"{name}: an attack follows", (attack for attack, hot in pairs if hot)
        )
    return figures
