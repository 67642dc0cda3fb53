"""Retakes docs/images/backtest.png, of a made-up forum: python -m tests.stream.screenshot"""

import tempfile
from pathlib import Path

from tests.stream.console.browser import chromium
from tests.support import ROOT, ccc
from tests.support.past import forum, save

KEPT = "calm_posts", "blunt_arguments", "game_talk", "objections", "friendly_swearing"
REMOVED = "personal_abuse", "adverts"

if __name__ == "__main__":
    events = forum(dict.fromkeys(KEPT, False) | dict.fromkeys(REMOVED, True), each=250)
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        report = Path(folder) / "report.html"
        ccc("backtest", save(Path(folder) / "made-up-forum.jsonl", events), "--out", report)
        page = browser.new_page(viewport={"width": 1120, "height": 800}, device_scale_factor=1.5)
        page.goto(report.as_uri())
        page.screenshot(path=ROOT / "docs/images/backtest.png")
