"""Earlier releases, from the git history."""

import subprocess

from tests.support import ROOT

FIRST_RELEASE, LAST_RELEASE = "5ddffae", "4ecb3fe"


def unpack_release(commit, folder):
    archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
    folder.mkdir(exist_ok=True)
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    return folder
