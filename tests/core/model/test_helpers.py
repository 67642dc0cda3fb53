import threading
from concurrent.futures import ThreadPoolExecutor

from ccc_core.model import OnnxScorer
from ccc_core.model.helpers import Helpers
from tests.support.events import CALM, RUDE


def test_two_items_are_worked_on_at_once():
    both = threading.Barrier(2, timeout=60)
    assert Helpers(1).map(lambda item: (both.wait(), item)[1], "ab") == ["a", "b"]


def test_a_caller_does_not_wait_for_helpers_that_are_busy():
    helpers, begun, release = Helpers(1), threading.Barrier(3, timeout=60), threading.Event()
    with ThreadPoolExecutor(1) as other:
        other.submit(helpers.map, lambda _: (begun.wait(), release.wait(60)), "ab")
        begun.wait()
        workers = helpers.map(lambda item: (item, threading.get_ident()), "cde")
        release.set()
    assert workers == [(item, threading.get_ident()) for item in "cde"]


def test_threads_change_no_reading(default_scorer):
    text = " ".join(f"{RUDE if n % 3 else CALM} That is point {n}." for n in range(9))
    assert OnnxScorer(threads=3).read(text, RUDE) == default_scorer.read(text, RUDE)
