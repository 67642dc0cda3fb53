"""`ccc-model heat`, on model-written conversations."""

import json
import random

import pytest

from ccc_core.errors import CccError
from ccc_core.model import OnnxScorer
from ccc_core.model.heat import Heat
from ccc_core.model.stance import COLUMNS
from ccc_export.heat.command import heat
from ccc_export.heat.forecasts import from_conversations
from ccc_export.model.heads import FEATURES
from tests.support.events import CALM, RUDE, comment

TENSE = "That is not what you said, and you know it."


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def conversation(texts, derails, part="train"):
    posts = [
        {
            "id": f"p{n}",
            "parent_id": f"p{n - 1}" if n else None,
            "author": "ab"[n % 2],
            "text": text,
        }
        for n, text in enumerate(texts)
    ]
    return {"part": part, "derails": derails, "posts": posts}


def test_the_stance_is_read_from_the_columns_that_the_post_head_writes():
    assert {name: FEATURES.index(name) for name in COLUMNS} == COLUMNS


def test_the_attack_and_the_length_of_a_conversation_are_hidden(tmp_path):
    rows = [conversation([CALM, TENSE, RUDE], 1), conversation([CALM] * 5, 0)]
    rows.append(conversation(["[removed]", TENSE, RUDE], 1))
    found = from_conversations(write(tmp_path / "a.jsonl", rows), "plain", OnnxScorer(), ["train"])
    seen = [([said.case.comment.text for said in each.posts], each.is_attack) for each in found]
    assert seen == [([TENSE, CALM], True), ([CALM, CALM], False)]


def test_a_bad_row_is_refused_by_its_line(tmp_path):
    path = write(tmp_path / "a.jsonl", [conversation([CALM, RUDE], 1), {"posts": []}])
    with pytest.raises(CccError, match="line 2: derails"):
        list(from_conversations(path, "plain", OnnxScorer(), ["train"]))


def test_fitted_weights_forecast_rows_that_they_never_saw(tmp_path, capsys):
    chance, rows, events, labels = random.Random(0), [], [], []
    for n in range(120):
        derails, part = n % 3 == 0, "test" if n >= 90 else "train"
        before = f"{TENSE if derails or chance.random() < 0.1 else CALM} ({n})"
        reply = f"{RUDE if derails else CALM} (to {n})"
        rows.append(conversation([CALM, before, reply], derails, part))
        events += [comment(n, thread=n, text=before), comment(f"r{n}", n, thread=n, text=reply)]
        labels.append({"text": reply, "abuse": 8 * derails, "part": part})
    files = (write(tmp_path / f"{n}.jsonl", each) for n, each in enumerate((rows, events, labels)))
    heat([next(files)], *files, out=tmp_path / "heat.json")
    weights = Heat.model_validate_json((tmp_path / "heat.json").read_bytes())
    assert weights.words["said"] > 0 > weights.words["thanks"]
    lines = [line.split("|") for line in capsys.readouterr().out.splitlines() if "of heat" in line]
    assert len(lines) == 2 and all(float(cells[3]) > 85 for cells in lines)
