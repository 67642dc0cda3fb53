import sys

import pytest
import torch

from ccc_export.cli import main
from ccc_export.data.sources import Sources
from ccc_export.packaging.export import export
from ccc_export.thread.train import train_thread
from ccc_export.training.train import train
from tests.export import tiny

# Threads only slow a model this small.
torch.set_num_threads(1)


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return tiny.build_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def rated_file(tmp_path_factory):
    return tiny.write_rated_posts(tmp_path_factory.mktemp("data") / "rated.csv")


@pytest.fixture(scope="session")
def run(encoder, rated_file, tmp_path_factory):
    return train(Sources([rated_file]), tiny.recipe(encoder), tmp_path_factory.mktemp("run"))


@pytest.fixture(scope="session")
def bundle(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported") / "bundle"
    export(run, folder, "tiny")
    return folder


@pytest.fixture(scope="session")
def corpus_file(tmp_path_factory):
    return tiny.write_replies(tmp_path_factory.mktemp("corpus") / "replies.jsonl")


@pytest.fixture(scope="session")
def thread_run(encoder, rated_file, corpus_file, bundle, tmp_path_factory):
    recipe = tiny.recipe(encoder, head="thread", corpus_rows={"written": 30, "buried": 10})
    sources = Sources([rated_file], corpus=[corpus_file])
    return train_thread(sources, recipe, bundle, tmp_path_factory.mktemp("thread"))


@pytest.fixture(scope="session")
def thread_bundle(thread_run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported") / "bundle"
    export(thread_run, folder, "thread")
    return folder


@pytest.fixture
def ccc_model(monkeypatch, capsys):
    """Runs the command in this process, which has torch loaded. Gives its exit and its stdout."""

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["ccc-model", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, capsys.readouterr().out

    return call
