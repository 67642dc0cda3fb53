"""What the tests of several pages share."""

import pytest
from axe_playwright_python.sync_playwright import Axe

# For a test of the server's logic more than of a browser's, to keep the suite short.
in_chromium = pytest.mark.parametrize("browser", ["chromium"], indirect=True)


def assert_accessible(page):
    """axe finds nothing serious, and the page is no wider than its window."""
    violations = Axe().run(page).response["violations"]
    serious = [each for each in violations if each["impact"] in ("serious", "critical")]
    assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == [], page.url
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url
