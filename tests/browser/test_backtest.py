import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support import ccc
from tests.support.events import RUDE, comment
from tests.support.past import STRICT, forum, save

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("backtest")
    wide = comment("w" * 200, text=f"{RUDE} {'w' * 900}", community="w" * 200, removed=False)
    events = save(folder / "events.jsonl", [*forum(STRICT, community="news"), wide])
    wanted = "--flags-a-day", 5, "--recall", 0.9, "--against-model", "fast"
    ccc("backtest", events, "--out", folder / "report.html", *wanted)
    return (folder / "report.html").read_text()


def test_the_report_fits_the_screen_and_axe_finds_nothing_serious(report, page):
    page.set_content(report)
    expect(page.get_by_role("heading", level=1)).to_be_in_viewport(ratio=0.99)
    expect(page.locator("polyline")).to_have_count(2)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    violations = Axe().run(page).response["violations"]
    assert [each["id"] for each in violations if each["impact"] in ("serious", "critical")] == []
