"""The exports of Telegram, Discord, Slack and Stack Exchange."""

import json
import zipfile
from datetime import UTC, datetime

import pytest

from ccc_core import CccError, Router, reader
from ccc_core.errors import BadRecord
from ccc_core.events.parsing import parse_event
from ccc_core.formats import split_record
from ccc_core.markup import read_post, read_with_links
from ccc_stream.terminal import lines_with_progress
from tests.support.chats import DISCORD, ROOT_TS, SLACK, TELEGRAM, account, records
from tests.support.scorers import KeywordScorer
from tests.support.sources import CASES, events_of, parsed

ROWS = (CASES / "discord.csv").read_text()


def utc(*time):
    return datetime(2026, 3, 1, *time, tzinfo=UTC)


def own(event):
    return " ".join(read_post(event.text, event.markup).own.split())


def outline(events):
    return [(each.id, each.thread_id, each.parent_id, own(each)) for each in events]


def telegram(**changes):
    (record,) = split_record(
        json.dumps(TELEGRAM | {"messages": [TELEGRAM["messages"][1] | changes]}).encode(),
        reader("telegram"),
    )
    return parse_event(record, reader("telegram"))


def discord(channel=(), private_messages=False, **changes):
    known = {"guild": DISCORD["guild"], "channel": DISCORD["channel"] | dict(channel)}
    message = DISCORD["messages"][1] | known | changes
    return parsed("discord", message, private_messages=private_messages)


def test_a_telegram_chat():
    first, reply, _ = events = events_of(CASES / "telegram.json", "telegram")
    assert outline(events) == [
        ("1001:2", "1001", None, "Beans <3 & peas"),
        ("1001:3", "1001", "1001:2", "Only a moron would, see"),
        ("1001:5", "1001", None, "Which? Runner Broad"),
    ]
    post, links = read_with_links(reply.text, reply.markup)
    assert (post.quoted, links) == ("Beans <3", ("link: https://seeds.example/?a=1&b=2",))
    assert (first.action, first.created_at, first.community) == ("create", utc(10, 2), "Seed swap")
    assert (reply.action, reply.updated_at) == ("edit", utc(11))
    assert first.metadata == {"author": "user7", "url": "https://t.me/c/1001/2", "native_id": "2"}


def test_a_telegram_account_keeps_its_chats_apart_and_its_private_ones_out(saved):
    group = TELEGRAM | {"id": 2002, "type": "private_group"}
    friend = TELEGRAM | {"id": 7, "type": "personal_chat"}
    export = account(TELEGRAM, friend, left=[group])
    events = events_of(saved(export), "telegram")
    assert [each.id for each in events[::3]] == ["1001:2", "2002:2"]
    assert "url" not in events[3].metadata
    everything = Router(KeywordScorer()).route([export], reader("telegram", private_messages=True))
    assert len(everything) == 9 and everything["7:3"].context.status == "found"


def test_telegrams_older_and_newer_messages():
    old = {"id": 2, "type": "message", "date": "2026-03-01T11:00:00", "text": ["a"]}
    event = parsed("telegram", old | {"edited": "1970-01-01T01:00:00"})
    assert (event.id, event.action, event.created_at) == ("2", "create", utc(11))
    word = [{"type": "plain", "text": "mo"}, {"type": "bold", "text": {"text": "ron"}}]
    blocks = [
        {"type": "heading", "text": {"text": "A"}},
        {"text": {"type": "concat", "text": word}},
    ]
    assert own(telegram(text=None, rich_message={"blocks": blocks})) == "A moron"
    poll = {"answers": [{"text": "Yes"}], "question": "Peas?"}
    assert own(telegram(text="", poll=poll)) == "Peas? Yes"
    assert own(telegram(text="", sticker_emoji="🌱")) == "🌱"
    with pytest.raises(BadRecord, match="text is missing"):
        telegram(text=None)


@pytest.mark.parametrize(("peer", "parent"), [("channel1001", "1001:1"), ("channel5", None)])
def test_a_telegram_reply_to_another_chat_takes_no_parent_from_this_one(peer, parent):
    assert telegram(reply_to_message_id=1, reply_to_peer_id=peer).parent_id == parent


def test_a_discord_channel():
    first, reply, _ = events = events_of(CASES / "discord.json", "discord")
    assert outline(events) == [
        ("902", "22", None, "Beans for all"),
        ("903", "22", "902", "Only a moron would."),
        ("905", "22", None, "Sow now Peas March"),
    ]
    assert (first.created_at, first.community) == (utc(10, 2, 0, 250_000), "seeds")
    assert (first.action, reply.action, reply.updated_at) == ("create", "edit", utc(11))
    url = "https://discord.com/channels/11/22/902"
    assert first.metadata == {"author": "31", "url": url, "native_id": "902"}


def test_discords_threads_direct_messages_and_forwards():
    assert discord({"type": "GuildPublicThread"}).community == "Talk"
    assert discord({"type": "DirectTextChat"}) is None
    assert "/@me/22/" in discord({"type": "DirectTextChat"}, True).metadata["url"]
    reference = {"type": "Forward", "messageId": "1", "channelId": "22"}
    forward = discord(content="", reference=reference, forwardedMessage={"content": "moron"})
    assert (forward.parent_id, own(forward)) == (None, "moron")
    assert discord(reference={"messageId": "1", "channelId": "23"}).parent_id is None


@pytest.mark.parametrize(
    ("content", "words"), [(">moron", ">moron"), ("> a\n> b\nmoron\n> c", "moron")]
)
def test_only_what_discord_shows_as_a_quote_is_one(content, words):
    assert own(discord(content=content)) == words


def test_discords_csv_gives_each_row_an_id_that_a_later_export_repeats(saved):
    name = "Growers - Talk - seeds [22].csv"
    events = events_of(saved(ROWS, name), "discord")
    assert own(events[0]) == 'Beans, "runner" ones, for all'
    assert {(each.thread_id, each.community) for each in events} == {("22", "seeds")}
    assert len(set(ids := [each.id for each in events])) == 4

    header, _, rows = ROWS.split("\n", 2)
    later = rows.replace("for all", "edited").replace("T11", "T10").replace("+01:00", "Z")
    assert [each.id for each in events_of(saved(f"{header}\n{later}", name), "discord")] == ids
    elsewhere = events_of(saved(ROWS, name.replace("22", "23")), "discord")
    assert not {each.id for each in elsewhere} & set(ids)


def test_a_row_that_a_spreadsheet_saved(saved):
    (event,) = events_of(saved("AUTHORID;DATE;CONTENT\n31;46082,5;Beans\n"), "discord")
    assert event.created_at == utc(12)


def test_a_slack_thread_begins_with_a_root():
    root, reply, _ = events = events_of(CASES / "slack.json", "slack")
    assert outline(events) == [
        (ROOT_TS, ROOT_TS, None, "Beans & peas, @user?"),
        ("1772359260.000200", ROOT_TS, ROOT_TS, "Only a moron would."),
        ("1772359320.000300", "1772359320.000300", None, "Sow now Peas"),
    ]
    assert (root.created_at, reply.action, reply.updated_at) == (
        utc(10, 0, 0, 100),
        "edit",
        utc(11),
    )


@pytest.mark.parametrize(
    "naming",
    [
        {"original_ts": "5.000100", "thread_ts": "4.000100", "text": "new"},
        {"original": {"ts": "5.000100", "thread_ts": "4.000100", "text": "old"}, "text": "new"},
        {"message": {"ts": "5.000100", "thread_ts": "4.000100", "text": "new"}},
    ],
)
def test_slacks_log_of_edits_changes_the_message_that_it_names(naming):
    entry = {"type": "message", "ts": "1772362800.000000", "channel": "C1", **naming}
    edit = parsed("slack", entry | {"subtype": "message_changed"})
    assert outline([edit]) == [("C1:5.000100", "C1:4.000100", "C1:4.000100", "new")]
    assert (edit.action, edit.updated_at) == ("edit", utc(11))
    gone = parsed("slack", entry | {"subtype": "message_deleted"})
    assert (gone.id, gone.thread_id, gone.action) == (edit.id, edit.thread_id, "delete")


def test_a_slack_message_with_only_a_preview_and_no_text_is_refused():
    with pytest.raises(BadRecord, match="text is missing"):
        parsed("slack", SLACK[2] | {"text": None})


def test_slacks_zeros_name_no_thread():
    event = parsed("slack", SLACK[1] | {"thread_ts": "0000000000.000000"})
    assert (event.thread_id, event.parent_id) == (ROOT_TS, None)


WORKSPACE = {
    "channels.json": [{"id": "C1", "name": "seeds"}, {"id": "C2", "name": "früh"}],
    "dms.json": [{"id": "D1"}],
    "users.json": [{"id": "U01"}],
    "seeds/2026-03-02.json": SLACK[2:3],
    "seeds/2026-03-01.json": SLACK[:2],
    "früh/2026-03-01.json": SLACK[1:2],
    "D1/2026-03-01.json": SLACK[1:2],
}


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, json.dumps(content, indent=4))
    return path


@pytest.mark.parametrize("top", ["", "Growers export/"])
def test_a_slack_workspace_as_its_zip_file(tmp_path, top):
    files = {top + name: content for name, content in WORKSPACE.items()}
    path = zipped(tmp_path / "export", files | {"__MACOSX/seeds/._2026-03-01.json": 0})
    events = events_of(path, "slack")
    assert [(each.id, each.parent_id, each.community) for each in events] == [
        (f"C2:{ROOT_TS}", None, "früh"),
        (f"C1:{ROOT_TS}", None, "seeds"),
        ("C1:1772359260.000200", f"C1:{ROOT_TS}", "seeds"),
    ]
    url = "https://slack.com/archives/C1/p1772359200000100"
    assert events[1].metadata == {"author": "U01", "url": url, "native_id": ROOT_TS}
    private = parse_event(next(records(path))[1], reader("slack", private_messages=True))
    assert private.id == f"D1:{ROOT_TS}"


def test_an_unpacked_workspace_or_one_day_of_it_has_the_same_ids(saved, tmp_path):
    paths = {name: saved(content, name, indent=4) for name, content in WORKSPACE.items()}
    with lines_with_progress(tmp_path) as lines:
        assert list(lines) == list(records(zipped(tmp_path / "export", WORKSPACE)))
    with (
        pytest.raises(CccError, match="is a folder"),
        lines_with_progress(tmp_path / "D1") as lines,
    ):
        list(lines)
    assert [e.id for e in events_of(paths["seeds/2026-03-01.json"], "slack")] == [f"C1:{ROOT_TS}"]
    assert events_of(paths["D1/2026-03-01.json"], "slack") == []


@pytest.mark.parametrize(
    ("files", "length", "cause"),
    [
        (WORKSPACE, 300, "cut short"),
        ({"comments.json": []}, None, "no day of a Slack export"),
        (WORKSPACE | {"dms.json": [3]}, None, r"dms\.json as Slack's list"),
    ],
)
def test_a_zip_file_that_cannot_be_read_says_why(tmp_path, files, length, cause):
    path = zipped(tmp_path / "export", files)
    path.write_bytes(path.read_bytes()[:length])
    with pytest.raises(CccError, match=cause):
        events_of(path, "slack")


def test_stack_exchanges_comments_take_their_site_from_their_folder(saved):
    first, second = events = events_of(CASES / "stackexchange.xml", "stackexchange")
    assert outline(events) == [
        ("11", "7", None, "Try soak < 8h for beans."),
        ("12", "7", None, "> Only a moron would."),
    ]
    assert (first.created_at, second.metadata["author"]) == (utc(10, 0, 0, 250_000), "Zoë")
    site = "gardening.stackexchange.com"
    first, _ = events_of(saved((CASES / "stackexchange.xml").read_text(), f"{site}/Comments.xml"))
    assert (first.id_scope, first.community) == (site, site)
    assert first.metadata["url"] == f"https://{site}/posts/comments/11"


@pytest.mark.parametrize(
    ("name", "document"), [("telegram", TELEGRAM), ("discord", DISCORD), ("slack", SLACK[1])]
)
def test_an_export_under_no_format_is_recognised(name, document):
    with pytest.raises(BadRecord, match=f"looks like {name}"):
        parsed("ccc", document)
