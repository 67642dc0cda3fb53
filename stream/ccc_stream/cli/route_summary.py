"""What `ccc route` says on standard error once it is done."""

import sys
from collections import Counter

from pydantic import BaseModel

from ccc_core.records import Decision, RoutingRecord
from ccc_core.records.decisions import ROUTES
from ccc_stream.terminal import json_line


class _Line(BaseModel):
    summary: str
    not_understood: dict[str, int]
    failed_rules: dict[str, int]


def failures_in_words(failed: Counter[str]) -> str:
    counts = ", ".join(f"“{name}” on {count:,}" for name, count in failed.most_common())
    return f"Rules failed on some posts, as one does that reads what a post lacks: {counts}."


class Summary:
    def __init__(self) -> None:
        self._routes: Counter[str] = Counter()
        self._not_understood: Counter[str] = Counter()
        self._failed: Counter[str] = Counter()

    def count(self, record: RoutingRecord) -> None:
        if isinstance(record, Decision):
            self._routes[record.route] += 1
            self._failed.update(record.failed_rules)
            if not record.understood:
                self._not_understood[record.language or "unknown"] += 1

    def show(self) -> None:
        """A program that reads the stream gets JSON, and only if there is something to warn of."""
        routes = ", ".join(f"{self._routes[route]:,} {route}" for route in ROUTES)
        words = f"{self._routes.total():,} decisions: {routes}."
        languages = dict(self._not_understood.most_common())
        if languages:
            counts = ", ".join(f"{count:,} {code}" for code, count in languages.items())
            words += f" Not understood, as no loaded model reads their language: {counts}."
        if self._failed:
            words += f" {failures_in_words(self._failed)}"
        if sys.stderr.isatty():
            print(words, file=sys.stderr)
        elif languages or self._failed:
            line = _Line(summary=words, not_understood=languages, failed_rules=self._failed)
            print(json_line(line), file=sys.stderr)
