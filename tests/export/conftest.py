import shutil
import sys

import pytest
import torch

from ccc_export.cli import main
from ccc_export.data import written
from ccc_export.package.export import export
from ccc_export.train.train import train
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
    return train(tiny.recipe(encoder, rated_file, epochs=4), tmp_path_factory.mktemp("run"))


@pytest.fixture(scope="session")
def bundle(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported") / "bundle"
    export(run, folder, "tiny")
    return folder


@pytest.fixture
def few_resamples(monkeypatch):
    monkeypatch.setattr("ccc_core.rollout.intervals.RESAMPLES", 10)


@pytest.fixture
def few_written_posts(tmp_path, monkeypatch):
    """The tiny vocabularies know none of their words, so the first of each kind will do."""
    folder = shutil.copytree(written.FOLDER, tmp_path / "written")
    for file in folder.rglob("*.txt"):
        if file.stem in written.KINDS:
            file.write_bytes(b"\n".join(file.read_bytes().splitlines()[:12]))
    monkeypatch.setattr(written, "FOLDER", folder)
    monkeypatch.setattr("ccc_export.train.calibration._PAIRS_OF_A_CROSSING", 5)


@pytest.fixture
def ccc_model(monkeypatch, capsys):
    """Runs the command in this process, which has torch loaded. Gives its exit and its stdout."""

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["ccc-model", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, capsys.readouterr().out

    return call
