import subprocess
import sys

from tests.support import ROOT, eventually
from tests.support.brokers import process
from tests.support.events import RUDE, comment, delete

EXAMPLE = ROOT / "examples" / "consumer.py"


def test_the_documented_consumer_ends_with_the_standing_routes(forum):
    forum.publish(
        [
            comment("calmed", text=RUDE),
            comment("calmed", action="edit"),
            comment("soured"),
            comment("soured", text=RUDE, action="edit"),
            comment("gone", text=RUDE),
            delete("gone"),
        ]
    )
    forum.worker()
    output = forum.folder / "routes"
    command = [sys.executable, EXAMPLE, forum.settings["broker"], forum.settings["prefix"]]
    expected = {"'calmed'": "allow", "'soured'": "review_post", "'gone'": "withdrawn"}
    with output.open("w") as file, process(command, stdout=file, stderr=subprocess.DEVNULL):
        eventually(lambda: dict(map(str.split, output.read_text().splitlines())) == expected)
