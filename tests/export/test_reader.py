import json
from dataclasses import replace

import pytest

from ccc_core.errors import CccError
from ccc_core.storage.spreadsheet import write_csv
from ccc_export.data.example import draw_part
from ccc_export.data.reader import read_examples
from ccc_export.data.sources import Sources
from tests.export.tiny import rated

CLEAN = 'text,parent,tox_codes_oc,tox_codes_ic,weight\n"Né, oui",Hi,"[0, 1]","[0.0, 0.5]",2.5\n'
POST = rated("Né, oui", "Hi", (0, 1), (0, 0.5), 2.5)
POST = replace(POST, source="posts", part=draw_part(POST.text))


@pytest.fixture
def saved(tmp_path):
    def save(content, name="posts.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def read(saved):
    return lambda *rows: read_examples(saved("\n".join(map(json.dumps, rows)), "posts.jsonl"))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "Ratings for May\n\n" + CLEAN + ",,,,\n\n",
        CLEAN.replace("\n", ",\n"),
        "Text;Parent_Text;tox_codes_oc;tox_codes_ic; Weight\nNé, oui;Hi;[0. 1.];[0.  0.5];2.5",
        "weight\ttext\tparent\ttox_codes_oc\ttox_codes_ic\n2.5\tNé, oui\tHi\t0 1\t0 0.5\n",
    ],
)
def test_a_file_is_read_however_it_was_saved(saved, content):
    assert read_examples(saved(content)) == [POST]


def test_several_files_are_pooled_and_a_missing_weight_is_one(saved):
    paths = [saved(CLEAN), saved("text,tox_codes_oc,tox_codes_ic\nHm,[1],[0]\n", "more.csv")]
    first, second = Sources(paths).rated_posts()
    assert first == POST
    assert (second.text, second.parent, second.ratings, second.weight) == (
        "Hm",
        "",
        ((1,), (0,)),
        1,
    )


@pytest.mark.parametrize("text", ["=1+1", "-1 from me", "@sam hello", "'Tis true", "plain"])
def test_text_made_safe_for_a_spreadsheet_comes_back_as_it_was(tmp_path, text):
    with (tmp_path / "export.csv").open("w", newline="") as file:
        write_csv(file, [["text", "tox_codes_oc", "tox_codes_ic"], [text, [1], [0]]])
    assert read_examples(tmp_path / "export.csv")[0].text == text


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a,b,[2],[0],1", "tox_codes_oc is '[2]'"),
        ("a,b,[0],[],1", "tox_codes_ic is '[]'"),
        ('a,b,[0],[0],"1,500"', "weight is '1,500'"),
        ("a,b,[0],[0],nan", "weight is nan"),
        ("a,b,[0]", "3 cells under 5 columns"),
        ("a,b,[0],[0],1,extra", "6 cells under 5 columns"),
        ('"never closed,b,[0],[0],1', "unexpected end of data"),
    ],
)
def test_a_bad_row_is_named_by_its_line(saved, row, cause):
    with pytest.raises(CccError) as refusal:
        read_examples(saved(f'{CLEAN}"two\nlines",b,[0],[0],1\n{row}\n'))
    assert f"posts.csv, line 5: {cause}" in str(refusal.value)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "needs a header"),
        ("comment,label\na,1\n", "the columns text"),
        ("text,tox_codes_oc\na,[1]\n", "tox_codes_ic"),
        ("text,abuse\na,1\nb,0\n", "abuse runs from 0 to 9"),
        (CLEAN.split("\n")[0], "has no rows"),
        (CLEAN.replace("Né, oui", ""), "nothing in its column text"),
        (CLEAN.encode("cp1252"), "not UTF-8"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_an_unusable_file_is_refused_with_its_cause(saved, content, cause):
    with pytest.raises(CccError, match=cause):
        read_examples(saved(content))


def test_json_lines_with_no_line_are_refused(read):
    with pytest.raises(CccError, match="has no rows"):
        read()


def test_toxicity_files_of_both_kinds(saved):
    posts = read_examples(saved("text,toxicity,sample\na,0.2,random\nc,0.9,rebalanced\n"))
    posts += read_examples(saved("text,share_confirming\nc,1.0\n"))
    # By their texts alone, a would be learnt and c tested.
    assert [(post.labels, post.part) for post in posts] == [
        ({"toxicity": 0.2}, "validation"),
        ({"toxicity": 0.9}, "train"),
        ({"toxicity": 0.75, "confirming": 1}, "train"),
    ]


def test_unlabelled_posts_come_with_their_parents(saved):
    events = saved('{"text": "c", "parent_text": "d"}\n\n{"id": "gone"}\n', "events.jsonl")
    posts = read_examples(saved("text,parent\na,b\n")) + read_examples(events)
    assert [(post.text, post.parent, post.labels) for post in posts] == [
        ("a", "b", {}),
        ("c", "d", {}),
    ]


def test_a_file_reads_alike_from_csv_and_json_lines(saved, read):
    table = saved('Text,Parent,In context,threat,markup\n"> rude\n\n**No**",Hi,1,,markdown\n')
    (post,) = read_examples(table)
    assert (post.text, post.parent, post.labels) == ("No", "Hi", {"in_context": 1})
    assert read({"text": "No", "parent_text": "Hi", "in_context": 1}) == [post]


def test_a_digit_of_abuse_is_a_chance_that_passes_a_half_at_4(read):
    chances = [
        post.labels["abuse"] for post in read(*({"text": "a", "abuse": n} for n in range(10)))
    ]
    assert chances == sorted(chances)
    assert (chances[0], chances[9]) == (0, 1)
    assert chances[3] < 0.5 < chances[4]


def test_removals_as_a_spreadsheet_spells_them(saved):
    posts = read_examples(saved("text,removed,posts\na,TRUE,7\nb,no,7\nc,1,7\nd,,7\n"))
    assert [post.labels.get("removed") for post in posts] == [1, 0, 1, None]


def test_a_kind_that_is_not_listed_is_absent_and_with_no_list_it_is_unknown(read):
    rows = [{"kinds": ["at_others", "hate", "swearing"]}, {"kinds": []}, {}]
    listed, empty, unknown = (post.labels for post in read(*({"text": "a"} | row for row in rows)))
    assert {name for name in listed if listed[name]} == {"insult", "identity_attack", "profanity"}
    assert empty == dict.fromkeys(listed, 0)
    assert unknown == {}


def test_spans_are_offsets_into_the_text_before_its_markup_is_read(read):
    (post,) = read({"text": "**Hi.** You *fool*.", "spans": [[8, 19]], "markup": "markdown"})
    assert (post.text, post.offending) == ("Hi. You fool.", ("You fool.",))


def test_a_group_shares_a_part_unless_a_row_names_its_own(read):
    posts = read(
        {"text": "a", "group": "c"}, {"text": "b", "group": "c"}, {"text": "c", "part": "train"}
    )
    assert [post.part for post in posts] == ["test", "test", "train"]


def test_a_thread_gives_its_posts_under_their_parents(read):
    posts = [
        {"id": 1, "text": "root"},
        {"id": 2, "parent_id": 1, "text": "rude", "removed_rule": 2},
        {"id": 3, "parent_id": 1, "text": "off topic", "removed_rule": 5},
        {"id": 4, "parent_id": 1, "text": "[deleted]"},
        {"id": 5, "parent_id": 2, "text": "last"},
    ]
    found = read({"id": "t", "part": "test", "derails": True, "posts": posts})
    assert [(post.text, post.parent, post.labels["removed"], post.part) for post in found] == [
        ("root", "", 0, "test"),
        ("rude", "root", 1, "test"),
        ("last", "rude", 1, "test"),
    ]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ('{"text": "Hi", "threat": 7}', "threat"),
        ('{"text": "Hi", "abuse": 10}', "abuse"),
        ('{"text": "Hi", "abuse": 0.5}', "abuse"),
        ('{"text": "Hi", "removed": "maybe"}', "removed"),
        ('{"text": "Hi", "spans": [1, 2]}', "spans"),
        ('{"text": "Hi", "lang": "?"}', "lang is '\\?'"),
        ('{"threat": 1}', "has no text"),
        ('{"id": 1, "threat": 1}', "has no text"),
        ('{"text": "Hi", "threat": 1, "markup": "tex"}', "markup is 'tex'"),
        ('{"posts": [{"text": "Hi"}]}', "each of its posts needs an id"),
        ("[1]", "not a JSON object"),
    ],
)
def test_a_bad_line_of_json_is_named(saved, row, cause):
    with pytest.raises(CccError, match=f"ours.jsonl, line 3: {cause}"):
        read_examples(saved(f'{{"text": "Fine"}}\n\n{row}', "ours.jsonl"))
