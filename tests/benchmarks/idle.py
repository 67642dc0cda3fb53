"""`python -m tests.benchmarks.idle`: what all of `ccc up` takes while no post comes."""

import json
import tempfile
import time
from pathlib import Path

import psutil

from tests.benchmarks.rig import processor
from tests.support.events import chains
from tests.support.sites import WebhookSite, serving
from tests.support.up import Up

SETTLING_SECONDS, SECONDS = 45, 60

if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(WebhookSite()) as site,
        Up(Path(folder), action_url=site.url, multilingual_model="") as up,
    ):
        up.start().ready()
        assert all(map(up.post, chains(20, 10)))
        time.sleep(SETTLING_SECONDS)
        parts = up.parts() | {"up": psutil.Process(up.process.pid)}
        before = {name: sum(each.cpu_times()[:2]) for name, each in parts.items()}
        time.sleep(SECONDS)
        cpu = {n: 100 * (sum(p.cpu_times()[:2]) - before[n]) / SECONDS for n, p in parts.items()}
        memory = {name: each.memory_info().rss / 1e6 for name, each in parts.items()}
    figures = {"percent_of_a_core": cpu, "resident_mb": memory}
    totals = {name: each | {"all": sum(each.values())} for name, each in figures.items()}
    print(json.dumps({"processor": processor()} | totals, indent=2))
