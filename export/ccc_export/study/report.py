"""Fills `report.md` with a study's figures."""

import math
from collections.abc import Mapping, Sequence
from importlib.resources import files
from string import Template

from ccc_export.markdown import table
from ccc_export.study.encoders import TOXICITY_ALONE
from ccc_export.study.findings import Findings, mean_and_error
from ccc_export.study.settings import StudySettings

_CCC_POSTS = 9929
_SHARES = {
    "delta_zero": ("δ = 0", "66.1"),
    "delta_positive": ("δ > 0: looks worse alone", "24.2"),
    "delta_negative": ("δ < 0: is worse than it looks", "9.6"),
    "same_verdict": ("Same verdict once binarised", "94.7"),
    "agreement": ("Pairwise agreement, in context", "92"),
    "kappa": ("Free-marginal kappa, in context", "83.93"),
    "sensitive": ("Sensitive: |δ| > SEM_oc + SEM_ic", ""),
    "sensitive_one_sided": ("One-sided, as in the paper's section 3.2: δ > SEM_oc + SEM_ic", ""),
}
# Each column's heading and scale.
_COLUMNS = {
    "mse": ("MSE × 100", 100),
    "mae": ("MAE × 100", 100),
    "aupr": ("AUPR", 1),
    "auc": ("AUC", 1),
    "auc_one_sided": ("AUC, one-sided", 1),
    "flips_caught": ("flips at 10%", 1),
}


def render_report(findings: Findings) -> str:
    template = Template((files(__package__) / "report.md").read_text(encoding="utf-8"))
    shares = findings.data.percentages
    return template.substitute(
        sample=_sample(findings),
        shares=table(
            ("%", "here", "the paper"),
            [(name, f"{shares[key]:.1f}", paper) for key, (name, paper) in _SHARES.items()],
        ),
        correlation=f"{findings.data.correlation_of_delta_with_s_oc:.2f}",
        context_gain=table(
            ("scorer", "t", "posts", "MAE alone", "MAE with the parent"),
            [
                (scorer, row.threshold, row.posts, f"{row.alone:.3f}", f"{row.with_parent:.3f}")
                for scorer, rows in findings.context_gain.items()
                for row in rows
            ],
        ),
        systems=_systems(findings),
        caps=_caps(findings.settings),
        against_toxicity=_against_toxicity(findings),
    )


def _sample(findings: Findings) -> str:
    data, names = findings.data, ", ".join(findings.files["rated"].values())
    sentence = f"The data is {names}: {data.posts:,} posts"
    if data.total_weight == data.posts:
        return f"{sentence}, unweighted."
    share = data.posts / _CCC_POSTS
    size = "a weighted third" if round(share, 2) == 0.33 else f"a weighted sample, {share:.0%}"
    return (
        f"{sentence}, {size} of the {_CCC_POSTS:,} in Civil Comments in Context (CCC). "
        "**These figures and the paper's are therefore not on the same rows.** "
        "Every statistic uses the weights."
    )


def _systems(findings: Findings) -> str:
    rows = [
        [
            system,
            *(
                _estimate([scale * trial.metrics[key] for trial in trials], 2 if scale > 1 else 1)
                for key, (_, scale) in _COLUMNS.items()
            ),
        ]
        for system, trials in findings.systems.items()
    ]
    rows.append(["The paper's BERTr, as others quote it", "", "", "42.01", "80.46", "", ""])
    return table(["system", *(heading for heading, _ in _COLUMNS.values())], rows)


def _caps(settings: StudySettings) -> str:
    published = StudySettings()
    capped = settings.epochs < published.epochs or settings.max_tokens < published.max_tokens
    second = f" (`{settings.second_encoder}`: {settings.second_epochs})"
    return (
        f"{'**Caps.** ' * capped}Every encoder reads {settings.max_tokens} tokens at most, post "
        f"and parent together where both are read, and trains for {settings.epochs} epochs at "
        f"most{second if settings.second_encoder else ''}. Our recipe runs on "
        f"`{settings.encoder}`, and borrows up to {settings.toxicity_rows:,} toxicity-only posts "
        "an epoch."
    )


def _against_toxicity(findings: Findings) -> str:
    reference = [trial.metrics["auc"] for trial in findings.systems[TOXICITY_ALONE]]
    gains = {
        system: [
            trial.metrics["auc"] - base for trial, base in zip(trials, reference, strict=False)
        ]
        for system, trials in findings.systems.items()
        if system != TOXICITY_ALONE
    }
    margin = "by half a point of AUC and by two standard errors"
    winners = "; ".join(clear_winners(gains))
    verdict = f"Ahead of it {margin}: {winners}." if winners else f"**None beats it** {margin}."
    rows = [(system, _estimate(values, 1)) for system, values in gains.items()]
    return f"{verdict}\n\n{table(('system', 'AUC minus that of toxicity alone'), rows)}"


def clear_winners(gains: Mapping[str, Sequence[float]]) -> list[str]:
    """Two outputs of one model differ so steadily that a trivial gain would pass on error alone."""
    estimates = {system: mean_and_error(values) for system, values in gains.items()}
    return [name for name, (gain, error) in estimates.items() if gain >= 0.5 and gain > 2 * error]


def _estimate(values: Sequence[float], places: int) -> str:
    mean, error = mean_and_error(values)
    if math.isnan(mean):
        return "n/a"
    return f"{mean:.{places}f}" + ("" if math.isnan(error) else f" ± {error:.{places}f}")
