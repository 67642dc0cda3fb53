"""Real clients, and requests shaped as real integrations', against a real `ccc serve`."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import httplib2
import openai
import pytest
from googleapiclient.discovery import build
from googleapiclient.errors import HttpError
from openai.types import ModerationCreateResponse

from ccc_core.model import OnnxScorer
from ccc_stream.serve.perspective.attributes import attribute_values
from ccc_stream.settings.perspective import PerspectiveSettings
from tests.stream.serve.servers import ANALYZE, KEYS, SUGGEST, analysis, openai_client, summaries
from tests.support.events import CALM, RUDE

CLIENTS = Path(__file__).with_name("clients")
JSON = {"Content-Type": "application/json"}
HATEFUL = "Those people are vermin, and should be driven out of town."
PRAISE = "Exactly, well said."
IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}


@pytest.fixture(scope="module")
def rude():
    """Every attribute that the built-in model offers, as it scores them with no server."""
    return attribute_values(OnnxScorer().read(RUDE, CALM).scores)


def google_client(real, key):
    class OnlyOurServer(httplib2.Http):
        def request(self, uri, *arguments, **options):
            assert uri.startswith(f"{real.url}/")
            return super().request(uri, *arguments, **options)

    return build(
        "commentanalyzer",
        "v1alpha1",
        developerKey=key,
        discoveryServiceUrl=f"{real.url}/$discovery/rest?version=v1alpha1",
        static_discovery=False,
        cache_discovery=False,
        http=OnlyOurServer(proxy_info=None),
    )


def test_googles_python_client(real, rude):
    with google_client(real, KEYS[0]) as client:
        comments = client.comments()
        request = analysis(RUDE, *rude, context={"entries": [{"text": CALM}]}, clientToken="1")
        response = comments.analyze(body=request, prettyPrint=False).execute()
        assert (summaries(response), response["clientToken"]) == (rude, "1")
        calm = summaries(comments.analyze(body=analysis(CALM)).execute())
        assert calm["TOXICITY"] < rude["TOXICITY"]
        assert "spanAnnotations" in comments.analyze.__doc__

        scores = {"TOXICITY": {"summaryScore": {"value": 0}}}
        suggestion = {"comment": {"text": RUDE}, "attributeScores": scores, "clientToken": "2"}
        assert comments.suggestscore(body=suggestion).execute() == {"clientToken": "2"}

        with pytest.raises(HttpError, match="does not support request languages") as refusal:
            comments.analyze(body=analysis(CALM, languages=["cy"])).execute()
        assert refusal.value.status_code == 400
        assert refusal.value.error_details[0]["errorType"] == "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE"

    with google_client(real, "wrong") as client, pytest.raises(HttpError, match="key not valid"):
        client.comments().analyze(body=analysis(CALM)).execute()


def test_googles_batch_as_helm_sends_it(real, rude):
    """It names each request by its text, and asks for an attribute that we lack."""

    def send(key, texts):
        found = {}
        with google_client(real, key) as client:
            batch = client.new_batch_http_request(lambda id, *outcome: found.update({id: outcome}))
            for text in texts:
                body = analysis(text, *names, "FLIRTATION", spanAnnotations=True)
                batch.add(client.comments().analyze(body=body), request_id=text)
            batch.execute()
        return found

    names = ["TOXICITY", "SEVERE_TOXICITY", "SEXUALLY_EXPLICIT"]
    odd, too_long = "From the café:\n<a + b> 🌻", f"{CALM} " * 500
    found = send(KEYS[0], [too_long, RUDE, odd])
    assert summaries(found[RUDE][0]) == {name: rude[name] for name in names}
    assert summaries(found[odd][0])["TOXICITY"] < rude["TOXICITY"]
    assert found[too_long][1].error_details[0]["errorType"] == "COMMENT_TOO_LONG"
    with pytest.raises(HttpError, match="key not valid"):
        send("wrong", [CALM])


def test_openais_python_client(real, rude):
    with openai_client(real, KEYS[0]) as client:
        create = client.moderations.create
        raw = client.moderations.with_raw_response.create(input=[CALM, RUDE, PRAISE])
        # The client itself checks nothing, so its types are applied here.
        calm, abusive, praise = ModerationCreateResponse.model_validate_json(
            raw.text, strict=True
        ).results
        assert [calm.flagged, abusive.flagged, praise.flagged] == [False, True, False]
        assert abusive.categories.harassment
        assert abusive.category_scores.hate == rude["IDENTITY_ATTACK"]

        parts = [{"type": "text", "text": text} for text in (CALM, RUDE)]
        (whole,) = create(input=parts, model="omni-moderation-latest").results
        (reply,) = create(input=PRAISE, extra_body={"parent_text": HATEFUL}).results
        assert (whole.flagged, reply.flagged) == (True, True)
        assert reply.reason == "may_be_harmful_in_context"
        with pytest.raises(openai.BadRequestError, match="scores only text"):
            create(input=[*parts, IMAGE])

    with openai_client(real, "wrong") as client, pytest.raises(openai.AuthenticationError):
        client.moderations.create(input=CALM)


@pytest.fixture(scope="module")
def npm_client(real, tmp_path_factory):
    if not (shutil.which("node") and shutil.which("npm")):
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("Node.js and npm are not installed")
    folder = tmp_path_factory.mktemp("npm")
    shutil.copytree(CLIENTS, folder, dirs_exist_ok=True)
    quiet = ["--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund"]
    subprocess.run(["npm", "install", "--prefer-offline", *quiet], cwd=folder, check=True)

    def call(script, *calls):
        variables = {"PATH": os.environ["PATH"], "MODERATION_URL": real.url}
        sent = json.dumps([{"key": KEYS[0]} | each for each in calls]).encode()
        output = subprocess.check_output(["node", script], input=sent, cwd=folder, env=variables)
        return json.loads(output)

    return call


def test_openais_node_client(npm_client, real):
    several, reply, image, wrong_key = npm_client(
        "moderate.js",
        {"input": [CALM, RUDE], "model": "omni-moderation-latest"},
        {"input": [{"type": "text", "text": PRAISE}], "parent_text": HATEFUL},
        {"input": [IMAGE]},
        {"input": CALM, "key": "wrong"},
    )
    assert several["results"] == real.moderate([CALM, RUDE]).results
    assert [each["flagged"] for each in reply["results"]] == [True]
    assert image == {"name": "BadRequestError", "code": "image_not_supported", "param": "input[0]"}
    assert wrong_key == {"name": "AuthenticationError", "code": "invalid_api_key", "param": None}


def test_the_npm_client(npm_client, rude):
    with_parent = analysis(RUDE, *rude, context={"entries": [{"text": CALM}]})
    plain, everything, unknown, dropped, wrong_key = npm_client(
        "analyze.js",
        {"text": CALM},
        {"text": with_parent},
        {"text": RUDE, "options": {"attributes": ["flirtation"]}},
        {"text": analysis(RUDE, "TOXICITY", "FLIRTATION", dropUnsupportedAttributes=True)},
        {"text": RUDE, "key": "wrong"},
    )
    assert summaries(everything) == rude
    assert summaries(dropped) == {"TOXICITY": rude["TOXICITY"]}
    assert summaries(plain)["TOXICITY"] < rude["TOXICITY"]
    for error, words in (unknown, "Unknown requested attribute: FLIRT"), (wrong_key, "API key not"):
        assert (error["name"], error["code"]) == ("ResponseError", 400)
        assert error["message"].startswith(words)


def test_requests_shaped_as_corals(real, rude):
    def score(text, language="en"):
        body = analysis(text, doNotStore=True, languages=[language])
        return real.send(f"{ANALYZE}?key={KEYS[0]}", body, JSON)

    assert score(CALM).scores["TOXICITY"] < score(RUDE).scores["TOXICITY"] == rude["TOXICITY"]
    assert score(CALM, "fi").error_type == "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE"

    feedback = {
        "comment": {"text": RUDE},
        "context": {"entries": [{"text": json.dumps({"Coral_comment_id": "7"})}]},
        "attributeScores": {"TOXICITY": {"summaryScore": {"value": 1}}},
        "languages": ["en"],
        "communityId": "Coral:https://comments.example.org/",
        "clientToken": "comment:7",
    }
    reply = real.send(f"{SUGGEST}?key={KEYS[0]}", feedback, JSON)
    assert reply.body == {"requestedLanguages": ["en"], "clientToken": "comment:7"}


def test_requests_shaped_as_discourses(real, rude):
    def score(text, name="TOXICITY"):
        body = {
            "comment": {"text": text},
            "doNotStore": True,
            "sessionId": "https://forum.example.org_12",
            "requestedAttributes": {name: {"scoreType": "PROBABILITY"}},
        }
        reply = real.send(f"{ANALYZE}?key={KEYS[1]}", body, JSON)
        *_, last = reply.scores.values()
        return last

    for name in {"TOXICITY", "SEVERE_TOXICITY"} & rude.keys():
        assert score(CALM, name) < score(RUDE, name) == rude[name]
    assert score(RUDE.rjust(20_480)) > score(CALM)
    assert real.analyze(RUDE.rjust(20_481)).error_type == "COMMENT_TOO_LONG"


def test_our_own_client(real, rude, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    perspective = PerspectiveSettings(
        perspective="record",
        perspective_url=real.url + ANALYZE,
        perspective_key=KEYS[0],
        perspective_seconds=30,
    )
    assert perspective.second_opinion().toxicity(RUDE) == rude["TOXICITY"]
    in_welsh = perspective.model_copy(update={"perspective_language": "cy"})
    assert in_welsh.second_opinion().toxicity(RUDE) is None
