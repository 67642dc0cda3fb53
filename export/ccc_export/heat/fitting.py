"""One logistic regression over all forums, in which each has its own rate of attacks."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from ccc_core.errors import CccError
from ccc_core.model.heat import Heat, line_clues, post_clues, shares, word_value, words_of
from ccc_core.model.own_line import logit
from ccc_export.data.example import draw
from ccc_export.heat.forecasts import NATURAL, Forecast

# A larger scale is a weaker penalty. All were chosen by cross-validation, with no test row.
_PENALTY = 0.03
_SCALES = {"post": 0.25, "line": 0.25, "words": 8.0, "own": 10.0}
# A word has to come this often in each of two forums, or it would stand for one forum's topics.
_LEAST_USES = 8
_FOLDS = 4

Row = dict[tuple[str, str], float]


def fit(forecasts: Sequence[Forecast], length_tells: Collection[str] = ()) -> Heat:
    """In the sources of `length_tells`, calm threads were picked for their long posts."""
    if len({each.is_attack for each in forecasts if each.source == NATURAL}) < 2:
        raise CccError("the events need labelled replies, both abusive and calm, outside the test")
    # The chances are set on natural threads that the weights have not met.
    logits, attacks = [], []
    for fold in range(_FOLDS):
        heat = _weights([each for each in forecasts if _fold(each) != fold], length_tells)
        for each in (each for each in forecasts if _fold(each) == fold):
            logits.append([logit(heat.of(each.line(heat)))])
            attacks.append(each.is_attack)
    line = LogisticRegression().fit(logits, attacks)
    return _scaled(_weights(forecasts, length_tells), line.coef_[0, 0], line.intercept_[0])


def _fold(forecast: Forecast) -> int | None:
    thread = forecast.posts[0].case.comment.thread_id
    return int(_FOLDS * draw(thread)) if forecast.source == NATURAL else None


def _weights(forecasts: Sequence[Forecast], length_tells: Collection[str]) -> Heat:
    vocabulary, vectors = _vocabulary(forecasts), DictVectorizer()
    rows = [_row(each, vocabulary, each.source in length_tells) for each in forecasts]
    matrix = vectors.fit_transform({" ".join(k): v for k, v in row.items()} for row in rows)
    names = [name.split(" ", 1) for name in vectors.feature_names_]
    scales = np.array([_SCALES[kind] for kind, _ in names])
    attacks = np.array([each.attack for each in forecasts], float)
    weights = _evened(forecasts)
    model = LogisticRegression(C=_PENALTY, max_iter=2000).fit(
        sparse.vstack([matrix @ sparse.diags(scales)] * 2),
        np.repeat([1, 0], len(rows)),
        np.concatenate([weights * attacks, weights * (1 - attacks)]),
    )
    found: dict[str, dict[str, float]] = {kind: {} for kind in _SCALES}
    for (kind, name), weight in zip(names, model.coef_[0] * scales, strict=True):
        found[kind][name] = float(weight)
    return Heat.model_validate(found | {"bias": model.intercept_[0] + found["own"].get(NATURAL, 0)})


def _vocabulary(forecasts: Sequence[Forecast]) -> set[str]:
    texts = {(each.source, said.case.post.own) for each in forecasts for said in each.posts}
    uses = Counter((source, word) for source, text in texts for word in words_of(text))
    forums = Counter(word for (_, word), count in uses.items() if count >= _LEAST_USES)
    return {word for word, count in forums.items() if count > 1}


def _row(forecast: Forecast, vocabulary: set[str], length_tells: bool) -> Row:
    line = forecast.line(Heat.model_construct(bias=0, post=defaultdict(float), line={}, words={}))
    row: Row = defaultdict(float, {("line", name): v for name, v in line_clues(line).items()})
    for (case, reading), share in zip(forecast.posts, shares(line), strict=True):
        words = words_of(case.post.own)
        for name, clue in post_clues(reading, len(words)).items():
            row["post", name] += share * clue
        for word in words & vocabulary:
            row["words", word] += share * word_value(len(words))
    row["own", forecast.source] = 1
    if length_tells:
        row["own", f"{forecast.source} size"] = row["post", "size"]
    return row


def _evened(forecasts: Sequence[Forecast]) -> np.ndarray:
    """No forum's attacks count for more than twice those of the median one."""
    attacks: dict[str, float] = defaultdict(float)
    for each in forecasts:
        attacks[each.source] += each.attack
    most = 2 * np.median([*attacks.values()])
    return np.array([min(1, most / max(attacks[each.source], 1)) for each in forecasts])


def _scaled(heat: Heat, slope: float, bias: float) -> Heat:
    groups = heat.model_dump(exclude={"bias"}).items()
    scaled = {kind: {k: round(slope * v, 4) for k, v in each.items()} for kind, each in groups}
    return Heat(**scaled, bias=round(slope * heat.bias + bias, 4))
