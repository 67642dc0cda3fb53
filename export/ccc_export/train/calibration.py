"""Fits the heads to validation posts. Training sees far more abuse than a forum does."""

import random
from collections.abc import Callable, Iterable, Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from ccc_export.data.example import CHANCES, Example
from ccc_export.data.written import WRITTEN, Written
from ccc_export.model.heads import FEATURES, SCORES, PairHead, PostHead, columns
from ccc_export.model.network import Network
from ccc_export.model.words import WORDED
from ccc_export.progress import say
from ccc_export.train.corpus import Corpus
from ccc_export.train.lines import fit_lines
from ccc_export.train.recipe import Recipe

# The features from which a score is fitted, besides its own output, and their first weights.
_CLUES: dict[str, dict[str, float]] = {
    "abuse": dict.fromkeys(("mean_abuse", "all_abuse", "at_participant", "length"), 0),
    "toxicity": dict.fromkeys(("mean_toxicity", "insult", "profanity", "sensitivity"), 0),
    "sensitivity": {"toxicity": 0.5, "mean_toxicity": 0, "words_toxicity": 0},
    "delta": {"mean_delta": 0, "toxicity": 0},
}
# What a weight pays for leaving its first value, in posts' worth of loss.
_STIFFNESS = 3.0
_RARE, _MOST_FALSE_ALARMS = ("sexual", "self_harm", "spam"), 0.003
_PAIRS_OF_A_CROSSING = 400
# A moderator is taken to act on half of the posts that have this label.
_BORDERLINE = CHANCES[3]


def calibrate(model: Network, corpus: Corpus, recipe: Recipe) -> dict[str, float] | None:
    """Returns each language's line, if the recipe asks for them."""
    rng, written = random.Random(recipe.seed), Written("validation", *recipe.languages)
    posts = [*corpus.validation, *corpus.written("validation", rng)]
    pairs = [each for each in corpus.validation if each.parent and _in_context(each) is not None]
    pairs += written.pairs(rng, _PAIRS_OF_A_CROSSING) if recipe.written_rows else []
    say(f"calibrating on {len(posts):,} posts and {len(pairs):,} pairs")
    texts = [each.text for each in (*posts, *pairs)] + [each.parent for each in pairs]
    fit_heads(model, corpus, posts, pairs, sentences := model.embed(texts))
    if recipe.false_alarms is None:
        return None
    return fit_lines(model.post, corpus.validation, sentences, recipe.false_alarms)


def fit_heads(
    model: Network,
    corpus: Corpus,
    posts: Sequence[Example],
    pairs: Sequence[Example],
    sentences: Mapping[str, Tensor],
) -> None:
    features = {each.text: model.post.features(sentences[each.text])[0] for each in posts}
    for name in SCORES:
        if labelled := [each for each in posts if name in each.labels]:
            _fit_score(model.post, name, labelled, features, corpus)
    if pairs:
        texts = {text for each in pairs for text in (each.text, each.parent)}
        embeddings = {text: model.post(sentences[text])["embedding"][0] for text in texts}
        _fit_pairs(model.pair, pairs, embeddings)


def _fit_score(
    head: PostHead, name: str, posts: list[Example], features: Mapping[str, Tensor], corpus: Corpus
) -> None:
    """Natural and written posts set the line. Other sources help with the slopes."""
    natural = corpus.natural(posts)
    if name == "toxicity":
        posts = [each for each in posts if each.source != WRITTEN] or posts
    if name in _CLUES and natural:
        anchors = {WRITTEN, *(each.source for each in natural)}
    else:
        anchors = {each.source for each in posts if not corpus.sources[each.source].own_line}
    clues = {name: 1.0} | _CLUES.get(name, {})
    if name in WORDED:
        clues |= {f"words_{name}": 0, f"worst_words_{name}": 0}
    inputs = torch.stack([features[each.text] for each in posts])[:, columns(*clues)]
    truth = torch.tensor([float(each.labels[name]) for each in posts])
    if name in ("abuse", "toxicity"):
        # The chance of a verdict, which plain abuse takes to 1, as a share of raters never does.
        is_borderline = (truth == _BORDERLINE) & (name == "abuse")
        truth = (truth >= 0.5) + is_borderline / 2
    first, weights = torch.tensor([*clues.values(), 0]), _weights(posts)
    line, shifted = nn.Parameter(first.clone()), _Lines(posts, anchors)

    def loss() -> Tensor:
        outputs = shifted(inputs @ line[:-1] + line[-1])
        if name == "delta":
            errors = 20 * weights @ (outputs - truth) ** 2
        else:
            errors = functional.binary_cross_entropy_with_logits(
                outputs, truth, weights, reduction="sum"
            )
        drift = (line - first) ** 2
        return torch.add(errors, _STIFFNESS * (drift[:-1].sum() + drift[-1] / 10) + shifted.cost())

    _minimise(loss, [line, *shifted.parameters()])
    row = SCORES.index(name)
    head.linear.weight[row] = torch.zeros(len(FEATURES)).index_put(
        (torch.tensor(columns(*clues)),), line.data[:-1]
    )
    head.linear.bias[row] = line.data[-1]
    if name in _RARE and (
        calm := [features[each.text] for each in natural if not each.labels[name]]
    ):
        bar = head.linear(torch.stack(calm))[:, row].quantile(1 - _MOST_FALSE_ALARMS)
        head.linear.bias[row] -= bar.relu()


def _fit_pairs(head: PairHead, pairs: Sequence[Example], embeddings: Mapping[str, Tensor]) -> None:
    """The written pairs set the line. Real ones show how seldom a parent matters."""
    replies = torch.stack([embeddings[each.text] for each in pairs])
    parents = torch.stack([embeddings[each.parent] for each in pairs])
    truth = torch.tensor([_in_context(each) for each in pairs], dtype=torch.float)
    weights, shifted = _weights(pairs), _Lines(pairs, {WRITTEN})
    # Where only `stance` was labelled, no reply cheers, and a chance of nothing has no slope.
    if head.agrees(replies).max() < 0.5:
        head.agrees.start_from("mean_agrees")
    first = nn.utils.parameters_to_vector(head.parameters()).detach()

    def loss() -> Tensor:
        logits = shifted(head(replies, parents)["in_context"].logit(eps=1e-4))
        errors = functional.binary_cross_entropy_with_logits(
            logits, truth, weights, reduction="sum"
        )
        drift = nn.utils.parameters_to_vector(head.parameters()) - first
        return torch.add(errors, _STIFFNESS * drift.square().sum() + shifted.cost())

    _minimise(loss, [*head.parameters(), *shifted.parameters()])


class _Lines(nn.Module):
    """A shift and a slope for each source but the anchors, which only the fitting sees."""

    def __init__(self, posts: Sequence[Example], anchors: set[str]) -> None:
        super().__init__()
        sources = sorted({each.source for each in posts})
        self._of = torch.tensor([sources.index(each.source) for each in posts])
        has_anchor = not anchors.isdisjoint(sources)
        self._is_free = torch.tensor([has_anchor and each.source not in anchors for each in posts])
        self.lines = nn.Parameter(torch.zeros(2, len(sources)))

    def forward(self, logits: Tensor) -> Tensor:
        shift, log_slope = self.lines[:, self._of] * self._is_free
        return torch.add(logits * log_slope.exp(), shift)

    def cost(self) -> Tensor:
        return self.lines.square().sum()


def _in_context(example: Example) -> float | None:
    """Whoever gave `abuse` to a reply had read its parent."""
    labels = example.labels
    return labels.get("in_context", labels.get("s_ic", labels.get("abuse")))


def _weights(posts: Sequence[Example]) -> Tensor:
    weights = torch.tensor([each.weight for each in posts])
    return weights / weights.mean()


def _minimise(loss: Callable[[], Tensor], parameters: Iterable[nn.Parameter]) -> None:
    optimizer = torch.optim.LBFGS(parameters, max_iter=300, line_search_fn="strong_wolfe")

    def step() -> Tensor:
        optimizer.zero_grad()
        torch.autograd.backward(value := loss())
        return value.detach()

    optimizer.step(step)  # type: ignore[no-untyped-call]
