import os

import pytest
from typer.testing import CliRunner

from ccc_stream.cli import app


@pytest.fixture
def registry(tmp_path):
    return tmp_path / "registry"


@pytest.fixture
def rollout(registry):
    """Runs `ccc rollout` in this process, which saves a second each time."""

    def run(*arguments):
        variables = {name: None for name in os.environ if name.startswith("CCC_")}
        variables |= {"CCC_REGISTRY": str(registry), "COLUMNS": "120"}
        words = ["rollout", *map(str, arguments)]
        done = CliRunner().invoke(app, words, env=variables, catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.stdout.strip()

    return run
