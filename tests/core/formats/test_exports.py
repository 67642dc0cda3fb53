"""Files and records that hold many posts."""

import json
import tracemalloc
from datetime import UTC, datetime

import pytest

from ccc_core import CccError, Policy, Router, reader
from ccc_core.errors import BadRecord
from ccc_core.events.files import open_events
from ccc_core.formats import read_file
from ccc_core.markup import read_post
from ccc_core.text.disguises import undisguise
from tests.support.scorers import KeywordScorer
from tests.support.sources import CASES, events_of, parsed

WORDPRESS = (CASES / "wordpress.xml").read_text()


def document(name):
    return json.loads((CASES / name).read_text())


def outline(events):
    return [(e.id, e.thread_id, e.parent_id, read_post(e.text, e.markup).own) for e in events]


@pytest.mark.parametrize("name", ["wordpress", "disqus"])
def test_an_xml_export_with_or_without_the_name_of_its_format(name):
    root, reply, gone = events = events_of(CASES / f"{name}.xml")
    assert outline([root, reply]) == [
        ("11", "7", None, "Thanks for the seed list."),
        ("12", "7", "11", "Only a moron would want it."),
    ]
    assert (gone.id, gone.thread_id, gone.action) == ("14", "8", "delete")
    assert (root.created_at, reply.created_at) == (datetime(2026, 3, 1, 10, tzinfo=UTC), None)
    url = "https://blog.example/seed-swap/#comment-11"
    assert root.metadata == {"author": "Zoë", "url": url, "native_id": "11"}
    assert events_of(CASES / f"{name}.xml", name) == events


@pytest.mark.parametrize(
    "content",
    [
        ("\ufeff\r\n\r\n" + WORDPRESS).encode(),
        WORDPRESS.replace("export/1.2", "export/1.0").encode(),
        WORDPRESS.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
    ],
    ids=["blank lines first", "older version", "latin-1"],
)
def test_other_ways_of_saving_an_export(tmp_path, content):
    (tmp_path / "export").write_bytes(content)
    assert events_of(tmp_path / "export") == events_of(CASES / "wordpress.xml")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('<!DOCTYPE rss [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><rss>&b;</rss>', "entities"),
        ('<!DOCTYPE rss [<!ENTITY a SYSTEM "FOLDER/other">]><rss>&a;</rss>', "entities"),
        (WORDPRESS[:900], r"not valid XML: .* line \d+"),
        ('<?xml version="1.0" encoding="runes"?><rss/>', "not valid XML"),
        ('<?xml version="1.0" encoding="zip"?><rss/>', "not valid XML"),
        ('<?xml version="1.0"?><feed/>', "holds no comments"),
    ],
)
def test_xml_that_is_unsafe_broken_or_no_export_is_refused(tmp_path, content, cause):
    (tmp_path / "other").write_text("private")
    (tmp_path / "export").write_text(content.replace("FOLDER", tmp_path.as_uri()))
    with pytest.raises(CccError, match=cause):
        events_of(tmp_path / "export")


@pytest.mark.parametrize("name", ["wordpress", "disqus"])
@pytest.mark.parametrize(
    ("written", "read"),
    [
        (b"a mo\x08r\x00on", "a moron"),
        (b"a\x0bmoron\xef\xbf\xbf", "a moron"),
        (b"a moron \xf0\x9f", "a moron \ufffd"),
        (b"a moron ]]\x01>", "a moron ]]>"),
    ],
)
def test_a_character_that_xml_forbids_costs_no_comment_and_no_word(tmp_path, name, written, read):
    content = (CASES / f"{name}.xml").read_bytes()
    (tmp_path / "export").write_bytes(content.replace(b"moron", b"fool, " + written))
    _, reply, _ = events_of(tmp_path / "export")
    assert f"fool, {read}" in " ".join(undisguise(reply.text).split())


def test_so_does_a_reference_to_one_wherever_a_chunk_ends(tmp_path):
    text = "&#x0B;&#233;&#12;" * 20_000 + "&#55357;&#99999999;"
    comment = f"<comment><comment_content>{text}</comment_content></comment>"
    (tmp_path / "export").write_text(f"<rss><channel><item>{comment}</item></channel></rss>")
    with open_events(tmp_path / "export") as file:
        ((_, record),) = read_file(file)
    assert json.loads(record)["text"] == " é " * 20_000 + "\u200b" * 2


def test_an_export_is_streamed(tmp_path):
    comment = f"<comment><comment_content>{'word ' * 2_000}</comment_content></comment>"
    path = tmp_path / "export"
    path.write_text(f"<rss><channel><item>{comment * 500}</item></channel></rss>")
    tracemalloc.start()
    with open_events(path) as file:
        count = sum(1 for _ in read_file(file))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 500 and peak < path.stat().st_size / 4


def test_youtubes_threads_with_their_replies():
    events = events_of(CASES / "youtube.json", "youtube")
    assert outline(events) == [
        ("Ug1", "Ug1", None, "Beans <3"),
        ("Ug1.a", "Ug1", "Ug1", "Only a moron would."),
        ("Ug2", "Ug2", None, "Thanks."),
    ]
    assert events[1].metadata["url"] == "https://www.youtube.com/watch?v=v1&lc=Ug1.a"
    assert parsed("youtube", document("youtube.json")["items"][1]) == events[2]


def test_a_reddit_comments_page_as_a_file_and_as_one_line(tmp_path):
    events = events_of(CASES / "reddit-page.json", "reddit")
    assert outline(events) == [
        ("t3_k0", "t3_k0", None, "Seed swap"),
        ("t1_k1", "t3_k0", "t3_k0", "Thanks for the list."),
        ("t1_k2", "t3_k0", "t1_k1", "Only a moron would want it."),
        ("t1_k3", "t3_k0", "t3_k0", "Any beans?"),
    ]
    (tmp_path / "pages").write_text(
        '{"kind": "more", "data": {}}\n' + json.dumps(document("reddit-page.json"))
    )
    assert events_of(tmp_path / "pages", "reddit") == events


def test_a_discourse_topic_gives_its_posts_their_title_and_its_privacy():
    topic, router = document("discourse-api.json"), Router(KeywordScorer())
    first, _ = outline(events_of(CASES / "discourse-api.json", "discourse"))
    assert first == ("8:1", "8", None, "Seed swap\n\nThanks for the seed list, it helped.")
    assert router.route([topic | {"archetype": "private_message"}], reader("discourse")) == {}
    assert parsed("discourse", topic["post_stream"]["posts"][1]).id == "8:2"


@pytest.mark.parametrize(
    ("name", "file", "replies"),
    [
        ("youtube", "youtube.json", 1),
        ("discourse", "discourse-api.json", 1),
        ("reddit", "reddit-page.json", 3),
    ],
)
def test_router_splits_what_a_reader_alone_refuses(name, file, replies):
    decisions = Router(KeywordScorer()).route([document(file)], reader(name))
    assert [each.context.status for each in decisions.values()].count("found") == replies
    with pytest.raises(BadRecord, match="publish each of its"):
        parsed(name, document(file))


def test_a_reply_before_its_parent_in_one_record_ends_with_its_parent():
    topic = document("discourse-api.json")
    topic["post_stream"]["posts"].reverse()
    decisions = Router(KeywordScorer(), Policy(review_budget=1)).route([topic], reader("discourse"))
    assert decisions["8:2"].context.status == "found"
