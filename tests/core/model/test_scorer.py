import itertools
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from tokenizers import Tokenizer

from ccc_core.model import DEFAULT_BUNDLE, OnnxScorer
from ccc_core.model.windows import WindowCutter

CALM = [
    "The council met on Tuesday to go through next year's budget for roads and parks.",
    "Several residents asked whether the library could stay open later in the winter.",
    "I looked at the figures in the report, and they seem to match last year's estimate.",
    "A second bus route would help the people who work at the hospital.",
    "Thanks for posting the link, since the map makes the proposal much clearer.",
    "We planted tomatoes and beans in the community garden, and both did well.",
    "The survey closes in March, after which the staff will publish a summary.",
]
INSULTS = ["You are an idiot.", "Shut up, you stupid moron.", "You are a pathetic loser."]


def calm_words(count):
    return " ".join(itertools.islice(itertools.cycle(" ".join(CALM).split()), count))


def test_an_insult_outscores_a_courtesy(default_scorer):
    rude, polite = default_scorer.score(INSULTS[0]), default_scorer.score(CALM[4])
    assert polite.toxicity < 0.1 < 0.5 < rude.toxicity
    assert polite.abuse < 0.1 < 0.5 < rude.abuse
    assert polite.sensitivity < min(rude.sensitivity, default_scorer.sensitivity_threshold(0.1))


def test_a_score_is_the_same_in_any_company_order_and_thread(default_scorer):
    texts = [*CALM, *INSULTS, "", calm_words(400)]
    alone = {text: OnnxScorer().score(text) for text in (texts[0], texts[-3], texts[-1])}
    in_order = {text: default_scorer.score(text) for text in texts}
    assert alone.items() <= in_order.items()
    shuffled = random.Random(0).sample(texts * 4, 4 * len(texts))
    with ThreadPoolExecutor(4) as pool:
        scores = list(pool.map(OnnxScorer(threads=2).score, shuffled))
    for text, actual in zip(shuffled, scores, strict=True):
        assert actual.by_name() == pytest.approx(in_order[text].by_name(), abs=1e-6)


@pytest.mark.parametrize("before", [0, 100, 200])
@pytest.mark.parametrize("insult", INSULTS)
def test_an_insult_keeps_its_flag_among_200_calm_words(default_scorer, before, insult):
    text = f"{calm_words(before)}.\n\n{insult} {calm_words(200 - before)}"
    reading = default_scorer.read(text)
    assert reading.scores.abuse > 0.5
    assert [text[start:end] for start, end in reading.spans] == [insult]


@pytest.mark.parametrize("insult", INSULTS)
def test_a_closing_insult_raises_the_toxicity_of_a_long_post(default_scorer, insult):
    calm = calm_words(600)
    before = default_scorer.score(calm).toxicity
    assert default_scorer.score(f"{calm}. {insult}").toxicity > before + 0.3


def test_calm_length_alone_raises_no_flag(default_scorer):
    scores = default_scorer.score(calm_words(5000))
    assert scores.toxicity < 0.1 and scores.abuse < 0.5
    assert scores.sensitivity < default_scorer.sensitivity_threshold(0.1)


@pytest.mark.parametrize(
    "text", ["", " \n", "\0", "half \ud83d pair", "[SEP] [PAD]", "x" * 100_000], ids=len
)
def test_any_string_gets_plain_scores(default_scorer, text):
    scores = default_scorer.score(text)
    assert type(scores.delta) is float
    assert 0 <= scores.sensitivity <= 1
    assert 0 <= scores.toxicity <= 1
    assert 0 <= scores.abuse <= 1


def test_windows_cover_every_token_once_apart_from_their_overlap(default_scorer):
    saved, shape = (DEFAULT_BUNDLE / "tokenizer.json").read_bytes(), default_scorer.manifest.windows
    whole = Tokenizer.from_buffer(saved)
    whole.no_truncation()
    first, *rest = windows = WindowCutter(saved, shape).cut(calm_words(1500))
    rejoined = first[1:-1] + [id for window in rest for id in window[1 + shape.overlap : -1]]
    assert rejoined == whole.encode(calm_words(1500)).ids[1:-1]
    assert {len(window) for window in windows[:-1]} == {shape.length}
