import re

import pytest

from ccc_stream.cli import app
from ccc_stream.settings.base import Settings, variable
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def groups(base=Settings):
    return {each for child in base.__subclasses__() for each in {child} | groups(child)}


def test_the_docs_name_every_setting_and_no_other():
    assert app, "importing the commands defines their settings"
    offered = {variable(name) for group in groups() for name in group.model_fields}
    named = {name for page in PAGES for name in re.findall(r"CCC_[A-Z_]*[A-Z]\b", page.read_text())}
    assert named - {"CCC_TEST_BROKER"} == offered


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
