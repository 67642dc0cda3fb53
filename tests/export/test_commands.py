import json
import subprocess
import sys

import pytest

from ccc_core.model import OnnxScorer
from ccc_export.data.reader import read_examples
from tests.export import tiny
from tests.support import ccc

THREAD = [
    {"id": 1, "thread_id": 1, "text": "what about the plan"},
    {"id": 2, "thread_id": 1, "parent_id": 1, "text": "well the plan is fine"},
    {"id": 3, "thread_id": 1, "parent_id": 1, "text": "well the plan is stupid"},
]


@pytest.fixture
def routed(ccc_model, encoder, tmp_path):
    """From a file, by way of `train` and `export`, to what `ccc route` makes of `THREAD`."""

    def route(file, *flags):
        run, bundle = tmp_path / "run", tmp_path / "bundle"
        assert ccc_model("train", file, "--out", run, *tiny.flags(encoder), *flags)[0] == 0
        status, name = ccc_model("export", run, "--out", bundle, "--label", "tiny")
        assert status == 0
        assert OnnxScorer(bundle).manifest.format_version == 4
        events = tiny.write_rows(tmp_path / "events.jsonl", THREAD)
        done = ccc("route", events, model=bundle, review_budget=0.3, multilingual_model="none")
        decisions = [json.loads(line) for line in done.stdout.splitlines()]
        assert {decision["model"] for decision in decisions} == {name.strip()}
        return decisions

    return route


def test_train_export_evaluate_and_route(ccc_model, routed, rated_file, tmp_path, few_resamples):
    root, calm, rude = routed(rated_file, "--epochs", 4)
    assert [root["route"], rude["route"]] == ["allow", "review_thread"]
    assert calm["scores"]["toxicity"] < 0.5 < rude["scores"]["toxicity"]

    rated = json.loads(ccc_model("evaluate", tmp_path / "bundle", rated_file, "--json")[1])["rated"]
    assert rated["posts"] == sum(post.part == "test" for post in read_examples(rated_file))
    auc = rated["measures"]["auc"]
    assert 90 < auc["low"] <= auc["value"] <= auc["high"]


@pytest.mark.parametrize(
    ("label", "answers"),
    [("toxicity", (0, 1)), ("removed", (False, True)), ("in_context", (0, 1)), ("abuse", (0, 8))],
)
def test_any_one_label_makes_a_model_that_reads_threads(
    ccc_model, routed, rated_file, tmp_path, few_resamples, label, answers
):
    file = tiny.write_posts(tmp_path / "posts.jsonl", label, answers, parent="what about the vote")
    _, calm, rude = routed(file, "--epochs", 4)
    assert (calm["route"], calm["spans"]) == ("allow", [])
    assert (rude["route"], rude["spans"]) == ("review_post", [[0, 23]])
    for score in ("abuse", "in_context"):
        assert calm["scores"][score] < 0.5 < rude["scores"][score]
    assert rude["scores"]["delta"] is None

    # What it was not taught is left out of a report.
    rated = json.loads(ccc_model("evaluate", tmp_path / "bundle", rated_file, "--json")[1])["rated"]
    assert "auc" not in rated["measures"]
    assert ("toxicity_auc" in rated["measures"]) == (label == "toxicity")


def test_the_written_posts_teach_what_a_file_does_not(routed, tmp_path, few_written_posts):
    file = tiny.write_posts(tmp_path / "posts.jsonl", "removed")
    _, calm, rude = routed(file, "--rows", "written=60", "--epochs", 4)
    assert calm["scores"]["abuse"] < 0.5 < rude["scores"]["abuse"]
    assert None not in (calm["scores"]["toxicity"], *calm["scores"]["attributes"].values())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train absent.csv --out run", "cannot read absent.csv"),
        ("train {data} --out run --epochs 0", "--epochs"),
        ("train {data} --out run --encoder {encoder} --max-tokens 128", "64 tokens at most"),
        ("train {data} --out run --encoder .", "cannot load the encoder"),
        ("train {data} {data} --out run", "rated is taken"),
        ("train {data} --out run --recipe absent.toml", "DATA is the one folder"),
        ("train . --out run --recipe absent.toml", "cannot read absent.toml"),
        ("train . --out run --recipe {data}", "not valid TOML"),
        ("train {data} --out run --natural absent", "no source is named absent"),
        ("train {data} --out run --rows many", "not like toxichat=2000"),
        ("train {data} --out run --rows absent=5", "no source is named absent"),
        (
            "train {data} --out run --start-from default --encoder {encoder} --max-tokens 32",
            "was made from sentence-transformers",
        ),
        ("evaluate default", "name a file"),
        (
            "distil {data} --out run --teacher {run} --encoder {encoder}",
            "cannot read manifest.json",
        ),
        (
            "distil {data} --out run --teacher default --encoder {encoder} --max-tokens 32 "
            "--layers 3",
            "only 2 layers",
        ),
        ("export . --out bundle", "not a finished run"),
        ("export {run} --out bundle --label a/b", "a label is"),
        ("export {run} --out {run}", "already exists"),
        ("export {run} --out bundle --language ?", "not a code such as de"),
        ("doubts default absent.jsonl", "cannot read absent.jsonl"),
        ("evaluate absent {data}", "cannot read manifest.json"),
    ],
)
def test_a_mistake_gives_one_line(
    ccc_model, encoder, rated_file, run, tmp_path, monkeypatch, arguments, cause
):
    monkeypatch.chdir(tmp_path)
    paths = {"data": rated_file, "encoder": encoder, "run": run.folder}
    message, _ = ccc_model(*(word.format(**paths) for word in arguments.split()))
    assert cause in message
    assert "\n" not in message
    assert not any(tmp_path.iterdir())


def test_without_the_extra_the_command_names_it():
    script = "import sys; sys.modules['torch'] = None; from ccc_export.cli import main; main()"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.returncode == 1
    assert (
        result.stderr == "ccc-model needs the export extra: in a clone, pip install '.[export]'\n"
    )
