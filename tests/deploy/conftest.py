import os
import shutil
import subprocess

import pytest

from tests.support import ROOT


@pytest.fixture
def tool():
    def find(name):
        if not (path := shutil.which(name)):
            give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
            give_up(f"{name} is not installed; .ci/install-deploy-tools installs it")
        return path

    return find


@pytest.fixture
def run(tool):
    def output(name, *arguments):
        done = subprocess.run([tool(name), *arguments], cwd=ROOT, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return output
