"""Fits the linear reading of words: logistic regressions on TF-IDF."""

import random

import numpy as np
import torch
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from ccc_core.model.sentence_reader import read_sentences
from ccc_export.data.augmentations import completed
from ccc_export.data.example import Example
from ccc_export.model.network import Network
from ccc_export.model.words import WORDED
from ccc_export.progress import with_progress
from ccc_export.train.corpus import Corpus
from ccc_export.train.recipe import Recipe

_FREEDOM = 6.0
# Most pairs are rare, and would drown the tokens.
_PAIR_WEIGHT = 0.5


def fit_words(model: Network, corpus: Corpus, recipe: Recipe) -> None:
    learnt = (name for name in corpus.train if corpus.sources[name].rows != 0)
    posts = [each for name in learnt for each in corpus.train[name] if each.labels]
    posts += corpus.written("train", random.Random(recipe.seed))
    if posts:
        fit_table(model, corpus, list(map(completed, posts)), _counts(model, posts))


def fit_table(
    model: Network, corpus: Corpus, posts: list[Example], counts: sparse.csr_array
) -> None:
    table, vocabulary = model.sentence.words.table, model.sentence.encoder.config.vocab_size
    rarity = np.log((1 + len(posts)) / (1 + (counts > 0).sum(axis=0))) + 1
    rarity[vocabulary:] *= _PAIR_WEIGHT
    table[:, -1] = torch.from_numpy(rarity**2)
    terms = counts.multiply(rarity).multiply(1 / np.sqrt(counts @ rarity**2 + 1)[:, None])
    # A column for each source takes up where its raters drew the line, and is then dropped.
    sources = [[each.source == name for name in corpus.sources] for each in posts]
    inputs = sparse.csr_matrix(sparse.hstack([terms, sparse.csr_array(np.array(sources, float))]))
    for column, name in enumerate(WORDED):
        rows = [at for at, each in enumerate(posts) if name in each.labels]
        truth = np.array([posts[at].labels[name] >= 0.5 for at in rows])
        if len(set(truth)) == 2:
            # With more terms than posts, the dual problem is the far quicker one.
            line = LogisticRegression(
                C=_FREEDOM, solver="liblinear", dual=True, tol=0.1, random_state=0
            )
            weights = line.fit(inputs[rows], truth).coef_[0, : len(rarity)]
            table[:, column] = torch.from_numpy(weights * rarity)


def _counts(model: Network, posts: list[Example]) -> sparse.csr_array:
    words, rows = model.sentence.words, []
    for post in with_progress(posts, "counting words"):
        sentences, _ = read_sentences(model.cutter, post.text)
        rows.append(torch.cat([words.terms(torch.tensor(each.ids)) for each in sentences]).numpy())
    starts = np.cumsum([0, *map(len, rows)])
    entries = np.ones(starts[-1]), np.concatenate(rows), starts
    counts = sparse.csr_array(entries, shape=(len(rows), len(words.table)))
    counts.sum_duplicates()
    return counts
