"""Retakes docs/images/backtest.png: python -m tests.stream.screenshot EXPORT"""

import sys
import tempfile
from pathlib import Path

from tests.stream.console.browser import chromium
from tests.support import ROOT, ccc

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        ccc("backtest", sys.argv[1], "--out", report := Path(folder) / "report.html")
        page = browser.new_page(viewport={"width": 1120, "height": 850}, device_scale_factor=1.5)
        page.goto(report.as_uri())
        page.screenshot(path=ROOT / "docs/images/backtest.png")
