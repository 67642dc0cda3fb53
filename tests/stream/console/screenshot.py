"""Retakes docs/images/console.png from the demo: python -m tests.stream.console.screenshot"""

import re
import subprocess

from tests.stream.console.browser import chromium
from tests.support import CCC, ROOT, environment


def photograph(address):
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1120, "height": 860}, device_scale_factor=1.5)
        page.goto(address)
        page.get_by_text("Exactly, well said").click()
        page.wait_for_url("**/review")
        page.screenshot(path=ROOT / "docs" / "images" / "console.png")


if __name__ == "__main__":
    command = [*CCC, "demo", "--console"]
    with subprocess.Popen(command, env=environment(), stdout=subprocess.PIPE, text=True) as demo:
        try:
            photograph(next(m[0] for line in demo.stdout if (m := re.search(r"http:\S+", line))))
        finally:
            demo.terminate()
