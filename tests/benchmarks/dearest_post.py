"""What the dearest legal posts cost, in usual posts: python -m tests.benchmarks.dearest_post"""

import json
import random
import sys
import time
from itertools import islice
from pathlib import Path

from ccc_core import Router, limits
from tests.support import DATA
from tests.support.events import comment

USUAL_POSTS = 500


def filled(pieces, length, seed):
    """No two texts are the same, so that no cache helps."""
    return "".join(random.Random(seed).choices(pieces, k=length))[:length]


def dearest(pieces, markup):
    """Half quoted where the markup can quote, under five ancestors that are only cached."""
    opening, closing = {"html": ("<blockquote>", "</blockquote>"), "markdown": ("> ", "\n\n")}.get(
        markup, ("", "")
    )
    half = limits.TEXT_CHARS // 2 - 20
    text = opening + filled(pieces, half, "quote") + closing + filled(pieces, half, "own")
    thread = [
        comment(
            n, n - 1, text=filled(pieces, limits.ANCESTOR_CHARS, n), markup=markup, snapshot=True
        )
        for n in range(limits.ANCESTORS)
    ]
    return [*thread, comment("dearest", limits.ANCESTORS - 1, text=text, markup=markup)]


KINDS = {
    "Hangul": (["\ud55c ", "\uae00 "], "markdown"),
    "ligatures that expand": (["\ufdfa", "\ufdfb "], "markdown"),
    "disguised words": (["m0r0n ", "a b c, ", "f**k ", "\u0441at "], "markdown"),
    # Each sentence is a call of the encoder.
    "short sentences": (["Go on. ", "Do it! ", "Why not? "], "markdown"),
    "dense Markdown": (["*a* ", "[b](c) ", "`d`", "<i>"], "markdown"),
    "dense HTML": (["<b>a", "</b>!", "<p>", "<x", "&#1;"], "html"),
}


def cpu_seconds(router, events):
    started = time.process_time()
    decisions = router.route(events)
    return time.process_time() - started, decisions


def main():
    path = Path(sys.argv[1]) if sys.argv[1:] else DATA / "wiki_threads.jsonl"
    router = Router()
    with path.open(encoding="utf-8") as file:
        usual = [json.loads(line) for line in islice(file, USUAL_POSTS)]
    each = cpu_seconds(router, usual)[0] / len(usual)
    print(f"A usual post costs {each * 1000:.1f} CPU-ms.")
    for name, kind in KINDS.items():
        seconds, decisions = cpu_seconds(router, dearest(*kind))
        print(f"{name}: {seconds / each:.0f} usual posts, {decisions['dearest'].reason}")


if __name__ == "__main__":
    main()
