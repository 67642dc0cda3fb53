"""Chooses a backtest's examples, and fills the page. All that it prints is escaped."""

import math
from collections.abc import Iterable, Sequence

import jinja2

from ccc_core.learning.backtest import Backtest, Findings, Routed
from ccc_core.learning.history import Past
from ccc_core.records.decisions import REASONS_IN_WORDS, Decision, why
from ccc_core.text.language import LANGUAGE_NAMES

EXAMPLES = 8
_POST_CHARS, _LEAD_CHARS = 500, 150


def page(
    file: str,
    past: Past,
    caveats: Sequence[str],
    tests: Sequence[Backtest],
    findings: Sequence[Findings],
    flags_a_day: float | None,
    recall: float | None,
) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("ccc_stream.backtest", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": _number,
        "percent": "{:.0%}".format,
        "why": why,
        "pieces": _pieces,
    }
    return environment.get_template("page.html").render(
        file=file,
        past=past,
        caveats=caveats,
        sides=findings,
        wanted={"load": flags_a_day, "recall": recall},
        widest=_round_up(max(map(_widest_load, findings))),
        examples=_examples(*(each.routed for each in tests)),
        REASONS=REASONS_IN_WORDS,
        LANGUAGES=LANGUAGE_NAMES,
    )


def _examples(routed: Sequence[Routed], other: Sequence[Routed] = ()) -> dict[str, list[Routed]]:
    def highest(posts: Iterable[Routed], sign: int = 1) -> list[Routed]:
        return sorted(posts, key=lambda each: -sign * each.score)[:EXAMPLES]

    def judged(*, removed: bool) -> Iterable[Routed]:
        return (p for p in routed if (said := p.precedent.judgement) and said.removed == removed)

    flags = sorted((each for each in routed if each.is_flagged), key=lambda each: -each.score)
    changed = [a for a, b in zip(routed, other, strict=False) if a.is_flagged != b.is_flagged]
    return {
        "false_alarms": highest(each for each in judged(removed=False) if each.is_flagged),
        "misses": highest((each for each in judged(removed=True) if not each.is_flagged), -1),
        "flags": flags[:: math.ceil(len(flags) / EXAMPLES) or 1],
        "gained": highest(each for each in changed if each.is_flagged),
        "lost": highest((each for each in changed if not each.is_flagged), -1),
    }


def _pieces(decision: Decision) -> list[tuple[str, bool]]:
    """The text about its first offending sentence, in pieces that are marked or not."""
    text = decision.text or ""
    first = decision.spans[0][0] if decision.spans else 0
    start = max(min(first - _LEAD_CHARS, len(text) - _POST_CHARS), 0)
    end = min(start + _POST_CHARS, len(text))
    edges = [start, *(min(at, end) for span in decision.spans for at in span), end]
    inner = [(text[edges[n] : edges[n + 1]], n % 2 == 1) for n in range(len(edges) - 1)]
    pieces = [("…" * (start > 0), False), *inner, ("…" * (end < len(text)), False)]
    return [each for each in pieces if each[0]]


def _widest_load(findings: Findings) -> float:
    """The loosest thresholds flag nearly all, and would squeeze the part that matters."""
    chosen = filter(None, (findings.for_load, findings.for_recall))
    usual = (each for each in findings.curve if each.abuse_threshold >= 0.1)
    return max(findings.total.load, *(each.load for each in (*usual, *chosen)))


def _round_up(value: float) -> float:
    """To a number whose quarters are round."""
    unit = 10.0 ** math.floor(math.log10(value)) if value else 1
    return next(unit * each for each in (1, 1.2, 1.6, 2, 3, 4, 6, 8, 10) if unit * each >= value)


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"
