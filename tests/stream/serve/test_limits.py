"""The queue, the limits and the keys."""

import asyncio
import gzip
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import openai
import pytest
from prometheus_client import REGISTRY

from ccc_core.errors import CccError
from ccc_core.rollout.lineup import Lineup
from ccc_stream import scoring_pool
from ccc_stream.scoring_pool import ScoringPool
from ccc_stream.serve.settings import ServeSettings
from tests.stream.serve.servers import (
    ANALYZE,
    KEYS,
    FullScorer,
    HeldScorer,
    analysis,
    openai_client,
    serve_in_thread,
)
from tests.support import eventually
from tests.support.events import comment


def in_hand():
    return REGISTRY.get_sample_value("ccc_serve_requests_in_hand")


def test_a_full_queue_answers_429_while_health_checks_go_on(monkeypatch):
    scorer = HeldScorer()
    with serve_in_thread(Lineup(scorer), serve_requests=2) as api, ThreadPoolExecutor() as clients:
        taken = [clients.submit(api.check, comment("a", text="hold")) for _ in range(2)]
        eventually(lambda: in_hand() == 2 and scorer.holding.is_set(), pause=0.01)
        refused = api.analyze("calm")
        assert (refused.status, refused.headers["Retry-After"]) == (429, "1")
        assert refused.body["error"]["status"] == "RESOURCE_EXHAUSTED"
        assert api.send("/batch", b"").status == 429
        with openai_client(api, "any") as client, pytest.raises(openai.RateLimitError) as full:
            client.moderations.create(input="calm")
        assert full.value.code == "rate_limit_exceeded"
        assert api.send("/healthz").status == 200
        monkeypatch.setattr(scoring_pool, "STUCK_SECONDS", 0)
        assert api.send("/healthz").status == 503

        scorer.release.set()
        assert [each.result().status for each in taken] == [200, 200]
        assert api.analyze("calm").status == 200


def test_a_request_whose_client_left_is_not_scored():
    scorer = HeldScorer()
    with serve_in_thread(Lineup(scorer)) as api, ThreadPoolExecutor() as clients:
        first = clients.submit(api.check, comment("a", text="hold"))
        assert scorer.holding.wait(60)
        with closing(HTTPConnection("127.0.0.1", api.port)) as impatient:
            impatient.request("POST", "/v1/check", json.dumps(comment("b", text="left")))
            eventually(lambda: in_hand() == 2, pause=0.01)
        eventually(lambda: in_hand() == 1, pause=0.01)
        scorer.release.set()
        assert first.result().status == api.check(comment("c", text="later")).status == 200
    assert scorer.seen == ["hold", "later"]


def test_slow_scoring_and_slow_uploads_run_out_of_time():
    scorer = HeldScorer()
    with serve_in_thread(Lineup(scorer), serve_seconds=0.2) as api:
        assert api.analyze("hold").body["error"]["status"] == "DEADLINE_EXCEEDED"
        scorer.release.set()
        assert api.send(ANALYZE, b"{", {"Content-Length": "100"}).status == 504
        assert in_hand() == 0


def test_sizes_are_limited():
    with serve_in_thread(Lineup(FullScorer()), serve_bytes=1000, serve_batch=2) as api:
        zipped = gzip.compress(json.dumps(analysis("a" * 100_000)).encode())
        for reply in (
            api.analyze("a" * 1000),
            api.send(ANALYZE, zipped, {"Content-Encoding": "gzip"}),
        ):
            assert reply.status == 413
            assert "CCC_SERVE_BYTES" in reply.message
        assert api.check([comment(n) for n in range(2)]).status == 200
        assert "CCC_SERVE_BATCH" in api.check([comment(n) for n in range(3)]).message


def test_short_texts_overtake_a_long_one_but_not_for_ever():
    now, order, release = 0, [], threading.Event()

    async def run():
        nonlocal now
        with closing(ScoringPool(1, clock=lambda: now)) as pool:
            jobs = [pool.run(release.wait, 0)]
            for now, name, chars in [(0, "long", 20_000), (1, "short", 50), (3, "late", 50)]:  # noqa: B007
                jobs.append(pool.run(lambda name=name: order.append(name), chars))
            release.set()
            await asyncio.gather(*jobs)

    asyncio.run(run())
    assert order == ["short", "long", "late"]


def test_a_post_that_fails_is_not_quoted_and_a_broken_model_is_reported(caplog):
    scorer, faults = FullScorer(), []
    with serve_in_thread(Lineup(scorer), faults) as api:
        reply = api.analyze("poison")
        assert (reply.status, faults) == (500, [])
        assert "poison" not in str(reply.body) + "".join(caplog.messages)
        scorer.healthy = False
        assert api.analyze("poison").status == api.check(comment("a", text="poison")).status == 500
    assert list(map(str, faults)) == ["the probes fail"] * 2


def test_any_key_of_several_in_any_place_and_no_other(real):
    def status(query="", **headers):
        return real.send(f"/v1/check{query}", [], headers).status

    for key in KEYS:
        assert status(f"?key={key}") == status(Authorization=f"Bearer {key}") == 200
        assert status(**{"x-goog-api-key": key}) == 200
    assert status() == status("?key=") == 403
    assert status(f"?key={KEYS[0][:-1]}") == status("?key=%ff") == 400
    assert status(Authorization="Bearer \xff") == 400


def test_with_no_key_set_any_key_or_none_will_do(api):
    for query in ("", "?key=anything"):
        assert api.send(ANALYZE + query, analysis("calm")).status == 200


@pytest.mark.parametrize(
    "settings",
    [
        {"http_host": "0.0.0.0"},
        {"http_host": ""},
        {"http_host": "0.0.0.0", "api_keys": f"{KEYS[0]},short"},
        {"serve_url": "https://moderation.example.org"},
        {"api_keys": " , "},
    ],
)
def test_it_does_not_start_open_to_strangers(settings):
    with pytest.raises(CccError, match="CCC_API_KEYS"):
        ServeSettings.load(**settings)
    assert ServeSettings.load(**settings | {"api_keys": ",".join(KEYS)}).accepted_keys() == [*KEYS]


def test_descriptions_point_at_the_proxy():
    url = "https://localhost/moderation"
    with serve_in_thread(Lineup(FullScorer()), serve_url=url) as api:
        assert api.send("/%24discovery/rest").body["rootUrl"] == f"{url}/"
        assert api.send("/openapi.json").body["servers"] == [{"url": url}]


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("/comments:analyze", {}, 404),
        (ANALYZE, None, 405),
        ("/$discovery/rest?version=v2", None, 404),
    ],
)
def test_a_wrong_address_gets_googles_error_and_no_redirect(api, path, body, status):
    reply = api.send(path, body)
    assert reply.status == reply.body["error"]["code"] == status
