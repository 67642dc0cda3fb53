"""Copies a Lemmy server's posts and comments to `ccc ingest --format lemmy`.

LEMMY_TOKEN=... CCC_WEBHOOK_SECRET=... python lemmy_poller.py https://lemmy.example http://127.0.0.1:8091

Lemmy lists no changes, so each round reads the last hours again and sends what differs.
"""

import argparse
import hmac
import json
import os
import sys
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from http.client import HTTPException
from itertools import count
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

View = dict[str, Any]
PAGE = 50  # The most that Lemmy gives.


class Poller:
    def __init__(self, options: argparse.Namespace, token: str, secret: str) -> None:
        self.options, self.token, self.secret = options, token, secret
        self.sent: dict[str, dict[int, View]] = {"post": {}, "comment": {}}

    def poll(self) -> None:
        """The cursor moves only once all is acknowledged, so the next round mends a failed one."""
        cursor, now = self.options.cursor, time.time()
        if not cursor.exists():
            self.save(now)
        since = min(float(cursor.read_text()), now) - self.options.hours * 3600
        # Comments are read first and sent last, so that each one's post is there before it.
        found = {kind: self.recent(kind, since) for kind in ("comment", "post")}
        is_complete = True
        for kind, sent in self.sent.items():
            for number, view in sorted(found[kind].items()):
                if number in sent and state(sent[number][kind]) == state(view[kind]):
                    continue
                if self.send(view, f"{kind} {number}"):
                    sent[number] = view
                else:
                    is_complete = False
            self.sent[kind] = {each: sent[each] for each in sent.keys() & found[kind].keys()}
        if is_complete:
            self.save(now)

    def save(self, moment: float) -> None:
        draft = self.options.cursor.with_suffix(".new")
        draft.write_text(str(moment))
        draft.replace(self.options.cursor)

    def recent(self, kind: str, since: float) -> dict[int, View]:
        views = {view[kind]["id"]: view for view in self.listed(kind, since)}
        # What is deleted may leave the list, and then has to be asked for.
        for number, view in self.sent[kind].items():
            if number not in views and published(view[kind]) >= since:
                try:
                    views[number] = self.get(kind, id=number)[f"{kind}_view"]
                except HTTPError as error:
                    if not any(word in error.reason for word in ("couldnt_find", "not_found")):
                        raise
                    print(f"{kind} {number} is purged, or hidden from us", file=sys.stderr)
        return views

    def listed(self, kind: str, since: float) -> Iterator[View]:
        query = {"type_": self.options.listing, "sort": "New", "limit": PAGE}
        for page in count(1):
            views = self.get(f"{kind}/list", page=page, **query)[f"{kind}s"]
            yield from (view for view in views if published(view[kind]) >= since)
            # Pinned posts come first, however old they are.
            if len(views) < PAGE or published(views[-1][kind]) < since:
                return

    def get(self, path: str, **query: object) -> Any:
        request = Request(f"{self.options.lemmy.rstrip('/')}/api/v3/{path}?{urlencode(query)}")
        request.add_unredirected_header("Authorization", f"Bearer {self.token}")
        request.add_header("User-Agent", "ccc-router-poller")
        while True:
            try:
                return json.loads(fetch(request))
            except HTTPError as error:
                # Beginning the round again would meet the limit at the same page.
                if error.code != 429 and "rate_limit" not in error.reason:
                    raise
                print(f"waiting for the rate limit: {error}", file=sys.stderr)
                time.sleep(self.options.seconds)

    def send(self, view: View, name: str) -> bool:
        """Whether it is dealt with. One that is too large never will be taken."""
        body = json.dumps(view).encode()
        signature = hmac.digest(self.secret.encode(), body, "sha256").hex()
        headers = {"Content-Type": "application/json", "X-CCC-Signature": f"sha256={signature}"}
        try:
            fetch(Request(self.options.ingest, body, headers))
        except HTTPError as error:
            if error.code not in (400, 413):
                raise
            print(f"{name} was refused: {error.reason}", file=sys.stderr)
            return error.code == 413
        return True


def fetch(request: Request) -> bytes:
    try:
        with urlopen(request, timeout=20) as reply:
            return bytes(reply.read())
    except HTTPError as error:
        cause = f"{request.host} said {error.read(500).decode(errors='replace').strip()}"
        raise HTTPError(request.full_url, error.code, cause, error.headers, None) from None


def state(row: View) -> list[object]:
    names = ("name", "body", "url", "alt_text", "content", "updated", "deleted", "removed")
    return [row.get(name) for name in names]


def published(row: View) -> float:
    moment = datetime.fromisoformat(max(row["published"], "1970-01-01"))  # Python has no year 0.
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("lemmy", help="the server's address")
    parser.add_argument("ingest", help="the address of ccc ingest")
    parser.add_argument("--listing", choices=["Local", "All", "ModeratorView"], default="Local")
    parser.add_argument("--hours", type=float, default=6, help="how long a post is watched (6)")
    parser.add_argument("--seconds", type=float, default=30, help="the wait between rounds (30)")
    parser.add_argument("--cursor", type=Path, default=Path("lemmy.cursor"), help="its own file")
    token, secret = os.environ.get("LEMMY_TOKEN"), os.environ.get("CCC_WEBHOOK_SECRET")
    options = parser.parse_args()
    if not (token and secret):
        parser.error("set LEMMY_TOKEN and CCC_WEBHOOK_SECRET")
    poller = Poller(options, token, secret)
    while True:
        try:
            poller.poll()
        except (OSError, HTTPException, json.JSONDecodeError) as error:
            print(f"this round failed, and the next will make up for it: {error}", file=sys.stderr)
        time.sleep(options.seconds)


if __name__ == "__main__":
    main()
