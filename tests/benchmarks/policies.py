"""`python -m tests.benchmarks.policies EVENTS`: `ccc route` under two policies, and under none."""

import json
import random
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.rig import route_seconds

COMMUNITIES, ENTRIES, ROUNDS = 1_000, 10_000, 4


def policy_text(words):
    """Half of the entries hold everywhere, and the rest are spread over half of the communities."""
    chance = random.Random(0)

    def entries(count):
        return json.dumps([" ".join(chance.sample(words, 2)) for _ in range(count)])

    lines = [f"watchlist = {entries(ENTRIES // 2)}"]
    for number in range(COMMUNITIES):
        lines += [f"[communities.c{number}]", f"threat_threshold = {chance.uniform(0.3, 0.9):.2f}"]
        lines += [f"watchlist = {entries(ENTRIES // COMMUNITIES)}"] if number % 2 else []
    return "\n".join(lines)


def rules_text(words):
    """Twenty kinds of rule, each in five variants. All hold in every community."""
    chance = random.Random(0)

    def kinds(n):
        some = chance.sample([word for word in words if len(word) > 5], 8)
        sites = [f"{word.lower()}.example" for word in some]
        return [
            f"has(metadata.account_days) && metadata.account_days < {n} && scores.abuse > 0.2",
            f"metadata.posts < {n} && size(domains) > 0",
            f"has(metadata.badges) && metadata.badges.exists(b, b.startsWith('warned-{n}'))",
            f"metadata.author in {some}",
            f"has(metadata.trust_level) && metadata.trust_level == {n} && scores.abuse < 0.9",
            f"domains.exists(d, d in {sites})",
            f"domains.exists(d, d.endsWith('.{some[0]}')) || size(domains) > {5 + n}",
            f"size(domains.filter(d, !d.endsWith('wikipedia.org'))) > {2 + n}",
            rf"text.matches(r'(?i)\b({'|'.join(some)})\b') && scores.abuse > 0.1",
            rf"text.matches(r'(?i){some[0]}\W+(\w+\W+){{0,3}}{some[1]}')",
            rf"text.matches(r'[A-Z !]{{{30 + n}}}|\b0x[0-9a-f]{{40}}\b')",
            f"text.lowerAscii().contains('{some[0].lower()} {some[1].lower()}')",
            f"{some}.exists(word, text.contains(word)) && scores.toxicity > 0.4",
            f"size(text) > {n}000 && scores.attributes.spam > 0.3",
            f"community == 'c{n}' && scores.attributes.profanity > 0.5",
            f"!(language in ['en', '']) && metadata.posts < {n}",
            f"reports >= {n} && scores.abuse > 0.1",
            f"has(scores.in_context) && scores.in_context - scores.abuse > 0.{n + 2}",
            f"has(scores.heat) && scores.heat > 0.{n + 4} && scores.attributes.insult > 0.1",
            [
                "others_phone(text, 'US')",
                "others_phone(text, 'GB')",
                "others_email(text)",
                "others_address(text)",
                "others_email(text) && others_address(text)",
            ][n - 1],
        ]

    conditions = [when for n in range(1, 6) for when in kinds(n)]
    return "\n".join(
        f"[[rules]]\nname = 'rule {number}'\nwhen = {json.dumps(when)}\n"
        f"route = '{'allow' if 'trust_level' in when else 'review_post'}'"
        for number, when in enumerate(conditions)
    )


def as_on_a_site(event, n):
    account = {"account_days": n % 400, "posts": n % 90, "trust_level": n % 20}
    metadata = {"author": "", "badges": ["reader", "editor"]} | event.get("metadata", {}) | account
    return event | {"community": f"c{n % COMMUNITIES}", "metadata": metadata}


def measure(events, folder):
    words = sorted({w for e in events for w in e["text"].split() if w.isascii() and w.isalpha()})
    runs = {"none": []}
    for name, text in {"large": policy_text(words), "rules": rules_text(words)}.items():
        (folder / name).write_text(text)
        runs[name] = ["--policy", folder / name]
    lines = [json.dumps(as_on_a_site(event, n)).encode() for n, event in enumerate(events)]
    size = -(-len(lines) // ROUNDS)
    seconds = dict.fromkeys(runs, 0.0)
    for share in (lines[at : at + size] for at in range(0, len(lines), size)):
        for name in (*runs, *reversed(runs)):
            seconds[name] += route_seconds(share, *runs[name]) - route_seconds([], *runs[name])
    return {
        "posts_per_cpu_second": {name: 2 * len(lines) / each for name, each in seconds.items()},
        "large_over_none": seconds["none"] / seconds["large"],
        "rules_over_none": seconds["none"] / seconds["rules"],
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        events = list(map(json.loads, Path(sys.argv[1]).read_bytes().splitlines()))
        print(json.dumps(measure(events, Path(folder)), indent=2))
