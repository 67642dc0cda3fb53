import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccc_core import Policy, Router, limits
from ccc_core.markup import literal, read_post, read_with_links
from tests.support.events import comment
from tests.support.scorers import KeywordScorer


@pytest.mark.parametrize(
    ("markup", "source", "own", "quoted"),
    [
        ("plain", "> <b>*a*</b> &amp;", "> <b>*a*</b> &amp;", ""),
        (
            "markdown",
            "# A\n**b** _c_ ~~d~~ `e` &amp; [f](https://x.example)",
            "A\n\nb c d e & f",
            "",
        ),
        ("markdown", "- a\n- b", "- a\n- b", ""),
        ("markdown", "> a\n>> b\n\nc\n\n> d", "c", "a\n\nb\n\nd"),
        ("markdown", '[quote="ann, post:2, topic:7"]\na\n[/quote]\nb', "b", "ann:\na"),
        ("markdown", "[QUOTE]a[quote]b[/quote][/QUOTE]c", "c", "a\n\nb"),
        ("markdown", "```\n> a\n[quote]b[/quote]\n```", "> a\n[quote]b[/quote]", ""),
        ("markdown", ">!a spoiler!<", "a spoiler", ""),
        ("markdown", 'i<b></b>d<img src="/x.png" width="9">iot', "idiot", ""),
        ("markdown", "[quote]never closed", "never closed", ""),
        ("html", "<p>a<br>b &lt;3</p><p>c</p>", "a\nb <3\n\nc", ""),
        ("html", '<a href="https://x.example" rel="nofollow">a</a> < b', "a < b", ""),
        ("html", "<BLOCKQUOTE>a</BLOCKQUOTE>b</blockquote>c", "b\n\nc", "a"),
        ("html", "<blockquote>never closed", "never closed", ""),
        ("html", "&#" + "0" * 5000 + "105;diot &#" + "9" * 5000, "idiot \ufffd", ""),
    ],
    ids=lambda value: value[:30],
)
def test_what_the_author_wrote_and_quoted(markup, source, own, quoted):
    assert read_post(source, markup)[:2] == (own, quoted)


HIDING_PLACES = [
    *("<!-- {} -->", "<!-- {}", "<script>{}</script>", "<style>{}", "<textarea>{}", "<{}>"),
    *("<b {}>", '<b x="{}', '<img alt="{}">', "<![CDATA[{}]]>", "<?{}", "</{}>", "</b {}>"),
    "<div>" * 5000 + "{}",
    "<blockquote>" * 5000 + "{}",
]
MARKDOWN_HIDING_PLACES = [
    *("```\n{}", "```{}\n```", "    {}", "[{}]: /x", "[x]: / '{}'", "[x](<{}>)", "[x](/ '{}')"),
    *("![{}](/x)", '<b class="{}">', '[quote="{}"]x[/quote]', "[quote]{}", "a|b\n-|-\n1|2|{}"),
    ">" * 50_000 + "{}",
    "- " * 20_000 + "{}",
    "[quote]" * 5000 + "{}" + "[/quote]" * 5000,
]


@pytest.mark.parametrize(
    ("markup", "template"),
    [
        *(("html", each) for each in HIDING_PLACES),
        *(("markdown", each) for each in HIDING_PLACES + MARKDOWN_HIDING_PLACES),
    ],
    ids=lambda value: value[:20],
)
def test_markup_hides_nothing_from_the_model_or_the_moderator(markup, template):
    event = comment("c", text=template.format("you toxic fool"), markup=markup)
    decision = Router(KeywordScorer()).route([event])["c"]
    assert decision.route == "review_post" and "you toxic fool" in decision.text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        *(("markdown", each) for each in ("to**x**ic", "to[x](y 'z')ic", "to<b id=y>x</b>ic")),
        *(("html", each) for each in ('to<i title="y">xic', "to&#120;ic", "to<y></y>xic")),
        *((markup, "to<!-- y -->xic") for markup in ("markdown", "html")),
    ],
)
def test_markup_breaks_up_no_word(markup, text):
    assert read_post(text, markup).own.split()[0] == "toxic"


def test_a_tag_that_reddit_would_show_as_typed_hides_no_word():
    assert read_post("<b you=1 toxic=fool>", "markdown").own.split() == [
        "(fool)",
        "(you)",
        "(toxic)",
    ]


@pytest.mark.parametrize("markup", ["markdown", "html"])
@pytest.mark.parametrize(
    "unit", ["<a ", "<a x='", "![", "[quote=", "`a``", "]:", ">\1\n\1\n", "<t:9>"]
)
def test_hostile_text_at_the_limit_stays_within_a_kafka_record(markup, unit):
    text = (unit * limits.TEXT_CHARS)[: limits.TEXT_CHARS]
    router = Router(KeywordScorer(), Policy(toxicity_threshold=0))
    decision = router.route([comment("c", text=text, markup=markup)])["c"]
    assert len(decision.model_dump_json()) < 6 * limits.TEXT_CHARS + 1000


@given(st.text(st.characters(min_codepoint=33, max_codepoint=126), min_size=1))
def test_a_literal_reads_as_itself(text):
    assert read_post(literal(text), "markdown").whole == text


@pytest.mark.parametrize(
    ("text", "route", "reason", "quote_toxicity"),
    [
        ("> toxic\n\ncalm", "review_post", "toxic_quote", 0.8),
        ("> toxic\n\nsensitive", "review_thread", "toxic_quote", 0.8),
        ("> toxic\n\ntoxic", "review_post", "toxic", 0.8),
        ("> sensitive\n\ncalm", "allow", "below_thresholds", 0.1),
        ("calm", "allow", "below_thresholds", None),
    ],
)
def test_quotes_are_scored_apart(text, route, reason, quote_toxicity):
    event = comment("c", "p", text=text, markup="markdown")
    decision = Router(KeywordScorer()).route([event])["c"]
    assert (decision.route, decision.reason) == (route, reason)
    assert decision.quote_toxicity == quote_toxicity
    assert decision.scores == KeywordScorer().score(text.rpartition("\n")[2])


def test_moderators_read_the_whole_post_and_its_parent_as_text():
    parent = comment("p", text="<p>It is <b>toxic</b></p>", markup="html")
    reply = comment("c", "p", text="<blockquote>toxic</blockquote><p>No.</p>", markup="html")
    joined, alone = (
        Router(KeywordScorer()).route(each)["c"] for each in ([parent, reply], [reply])
    )
    assert (joined.text, joined.context.ancestors[0].text) == ("> toxic\n\nNo.", "It is toxic")
    assert (joined.scores, joined.quote_toxicity) == (alone.scores, alone.quote_toxicity)


@pytest.mark.parametrize(
    ("text", "markup"),
    [
        ("[see](https://a.example/x) ![](https://a.example/y.png)", "markdown"),
        ('<a href="https://a.example/x">see</a><img src="https://a.example/y.png">', "html"),
    ],
)
def test_addresses_are_kept_for_people_and_not_for_the_model(text, markup):
    post, links = read_with_links(text, markup)
    assert (post.own, links) == (
        "see",
        ("link: https://a.example/x", "image: https://a.example/y.png"),
    )


def test_too_many_or_too_long_addresses_are_cut_and_say_so():
    _, links = read_with_links("".join(f"[a](/{n}{'x' * 500}) " for n in range(30)), "markdown")
    assert links[0].endswith("x…") and links[10:] == ("and 20 more",)
