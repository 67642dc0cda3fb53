import shutil
import subprocess

import pytest

from ccc_core.model import DEFAULT_BUNDLE
from tests.support import ROOT

# A commit whose built-in bundle had each format.
FORMATS = {2: "965f7a6", 3: "4ecb3fe"}


@pytest.fixture
def bundle_copy(tmp_path):
    return shutil.copytree(DEFAULT_BUNDLE, tmp_path / "copy")


@pytest.fixture(scope="session")
def stored_bundles(tmp_path_factory):
    """By format. They come from the git history, since each is over 20 MB."""
    folders = {version: tmp_path_factory.mktemp(f"format-{version}") for version in FORMATS}
    for version, commit in FORMATS.items():
        tree = f"{commit}:ccc_core/model/default"
        archive = subprocess.check_output(["git", "archive", tree], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folders[version]], input=archive, check=True)
    return folders
