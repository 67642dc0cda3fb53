"""Other languages through the commands, with the multilingual bundle and without."""

import json

import pytest

from tests.stream.serve.servers import Api, serve_process
from tests.support import ccc
from tests.support.events import comment

INSULT = "Eres un imbécil y todos aquí lo saben."
FINNISH = "Kirjaston pitäisi olla talvella auki pidempään."
RUSSIAN = "Библиотека должна работать дольше зимой, потому что людям негде читать."
EVENTS = [comment("en"), comment("es", text=INSULT), comment("fi", text=FINNISH)]


def routed(*flags):
    done = ccc("route", "-", *flags, stdin="\n".join(map(json.dumps, EVENTS)))
    return list(map(json.loads, done.stdout.splitlines())), json.loads(done.stderr)


def test_route_counts_what_it_did_not_understand():
    records, summary = routed("--multilingual-model", "none")
    assert [each["language"] for each in records] == ["en", "es", "fi"]
    assert [each["understood"] for each in records] == [True, False, False]
    assert summary["not_understood"] == {"es": 1, "fi": 1}


def test_route_can_give_the_multilingual_bundle_every_post():
    records, summary = routed("--model", "multilingual")
    assert all(each["model"].startswith("minilm-multilingual") for each in records)
    assert summary["not_understood"] == {"fi": 1}


def test_a_worker_uses_both_bundles_and_counts_languages(forum):
    forum.publish([*EVENTS, comment("odd", text="ok", language="zzz")])
    worker = forum.worker()
    forum.settle()
    standing = forum.standing()
    assert standing["en"].model != standing["es"].model
    assert (standing["es"].reason, standing["fi"].understood) == ("toxic", False)
    for language, understood in (("es", "true"), ("fi", "false"), ("other", "false")):
        assert worker.metric("ccc_languages_total", language=language, understood=understood) == 1


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with serve_process(tmp_path_factory.mktemp("serve")) as service:
        yield Api(service.port)


@pytest.mark.parametrize("asked", [[], ["en"], ["es-MX"], ["en", "es"], ["fi", "es"]])
def test_serve_reads_a_language_that_either_bundle_has(api, asked):
    reply = api.analyze(INSULT, languages=asked)
    assert reply.scores["TOXICITY"] > 0.5
    assert reply.body["languages"] == reply.body["detectedLanguages"] == ["es"]


@pytest.mark.parametrize("asked", [[], ["en"]])
def test_a_foreign_sentence_does_not_keep_abuse_from_being_scored(api, asked):
    reply = api.analyze(f"{RUSSIAN} You stupid idiot.", languages=asked)
    assert (reply.status, reply.body["detectedLanguages"]) == (200, ["ru"])
    assert reply.scores["TOXICITY"] > api.analyze(RUSSIAN, languages=asked).scores["TOXICITY"]


@pytest.mark.parametrize(
    "tag",
    "ar cs de en es fr hi hi-Latn id it ja ko nl pl pt ru sv zh".split(),  # noqa: SIM905
)
def test_serve_accepts_each_of_perspectives_languages(api, tag):
    reply = api.analyze("ok", "TOXICITY", "SPAM", languages=[tag])
    assert (reply.body["languages"], set(reply.scores)) == ([tag], {"TOXICITY", "SPAM"})


def test_a_requested_language_counts_before_the_parents(api):
    reply = api.analyze("ok", languages=["fr"], context={"entries": [{"text": INSULT}]})
    assert reply.body["languages"] == ["fr"]


def test_serve_refuses_a_request_for_any_other_as_perspective_does(api):
    reply = api.analyze(FINNISH, languages=["fi"])
    assert (reply.status, reply.error_type) == (400, "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE")
    assert reply.message == "Attribute TOXICITY does not support request languages: fi"
    (detail,) = reply.body["error"]["details"]
    assert detail["languageNotSupportedByAttributeError"] == {
        "requestedLanguages": ["fi"],
        "attribute": "TOXICITY",
    }


def test_a_check_gives_the_record_of_the_stream(api):
    records = api.send("/v1/check", EVENTS).body
    found = [(each["language"], each["understood"], each["route"]) for each in records]
    assert found[:2] == [("en", True, "allow"), ("es", True, "review_post")]
    assert found[2][:2] == ("fi", False)
