"""`ccc up` with a broker of its own."""

import itertools
import random
import re
import shutil
import subprocess
import threading
import time

from ccc_core.records import read_record
from ccc_core.standing import standing_decisions
from tests.support import ROOT, TINY_BUNDLE, ccc, eventually
from tests.support.events import comment
from tests.support.up import Up

KILLS, THREADS = 10, 20


def standing(up):
    lines = ccc("tail", "--json", "--no-follow", broker=f"127.0.0.1:{up.ports['kafka']}").stdout
    return standing_decisions(map(read_record, lines.splitlines()))


def test_ten_kills_under_load_lose_no_acknowledged_post(tmp_path):
    acknowledged, done, chance = {}, threading.Event(), random.Random(0)

    def load():
        """Each post answers the last of its thread that was acknowledged."""
        last = {}
        for number in itertools.takewhile(lambda _: not done.wait(0.01), itertools.count()):
            thread = number % THREADS
            if up.post(comment(f"c{number}", last.get(thread), thread=thread)):
                acknowledged[f"c{number}"], last[thread] = last.get(thread), f"c{number}"

    with Up(tmp_path, model=TINY_BUNDLE) as up:
        up.start().ready()
        (forum := threading.Thread(target=load, daemon=True)).start()
        for _ in range(KILLS):
            enough = len(acknowledged) + 2 * THREADS
            eventually(lambda enough=enough: len(acknowledged) > enough)
            time.sleep(chance.uniform(0, 1))
            up.kill_all()
            up.start().ready()
        done.set()
        forum.join()
        eventually(lambda: acknowledged.keys() <= standing(up).keys(), pause=1)
        decided = standing(up)
        found = {id: [each.id for each in decided[id].context.ancestors[:1]] for id in acknowledged}
        assert found == {id: [parent] if parent else [] for id, parent in acknowledged.items()}


def test_a_backup_is_restored_elsewhere_as_the_docs_say(tmp_path):
    page = (ROOT / "docs/ops/deployment.md").read_text()
    backup, restore = re.findall(r"^tar .*", page, re.MULTILINE)
    (old := tmp_path / "old").mkdir()
    (new := tmp_path / "new café").mkdir()
    with Up(old, model=TINY_BUNDLE) as up:
        assert up.start().ready().post(comment("parent"))
        assert up.stop() == 0
    subprocess.run(backup, shell=True, cwd=old, check=True)
    shutil.move(next(old.glob("*.tar.gz")), new)
    shutil.rmtree(old / "ccc-state")
    subprocess.run(restore, shell=True, cwd=new, check=True)
    secret = (new / "ccc-state/secrets/webhook_secret").read_text().strip()
    with Up(new, model=TINY_BUNDLE) as up:
        assert up.start().ready().post(comment("reply", "parent"), secret)
        up.parts()["kafka"].kill()
        eventually(lambda: up.post(comment("later", "reply")), pause=1)
        eventually(lambda: len(standing(up)) == 3, pause=1)
        assert [each.id for each in standing(up)["later"].context.ancestors] == ["reply", "parent"]
