"""BBCode, phpBB's XML, spoilers and chat tokens read as a forum shows them."""

import pytest

from ccc_core import limits
from ccc_core.markup import literal, read, read_post, read_with_links
from ccc_core.text.watchlist import Watchlist

UID = "2kq8x1ab"
BBCODE = {
    "id[b][/b]iot mo[I]r[/i]on bi[color=black]t[/color]ch": "idiot moron bitch",
    "[SIZE=5][COLOR=rgb(184, 49, 47)][FONT=Times New Roman]a[/FONT][/COLOR][/SIZE]": "a",
    f"[size=150:{UID}][color=#FF0000:{UID}][b:{UID}]a[/b:{UID}][/color:{UID}][/size:{UID}]": "a",
    f"[list:{UID}][*:{UID}]a[/*:m:{UID}][*:{UID}]b[/*:m:{UID}][/list:u:{UID}]": "- a\n- b",
    "[list=1][*]a[*]b[/list]": "- a\n- b",
    "[b][i]a[/b][/i] [i](sic)[/i] [b]c[/b](d)": "a (sic) c(d)",
    "[USER=41]@ann[/USER] [MENTION=7]bob[/MENTION]": "@ann @bob",
    "l[spoiler]ose[/spoiler]r [SPOILER=The end]a[/SPOILER]": "loser a (The end)",
    "[code]a[i] [b]c[/b] [quote]d[/quote][/code]": "a[i] [b]c[/b] [quote]d[/quote]",
    "a[i] [i]not[/i] a[b] a[*] [citation needed]": "a[i] not a[b] a[*] [citation needed]",
    "id[b]iot [color=red]a": "idiot a ([b])",
    '[ATTACH type="full"]12[/ATTACH]a': "a",
    '[quote="ann"]a[/quote]b': "> ann:\n> a\n\nb",
    f'[quote:{UID}="ann"]a[/quote:{UID}]b': "> ann:\n> a\n\nb",
    f"[quote=&quot;ann&quot;:{UID}]a &amp; c[/quote:{UID}]b": "> ann:\n> a & c\n\nb",
    '[QUOTE="ann, post: 12, member: 41"]a[/QUOTE] b': "> ann:\n> a\n\nb",
    "[QUOTE=ann;123]a[/QUOTE]b": "> ann:\n> a\n\nb",
    "[quote=ann post_id=3 time=17 user_id=2]a[/quote]b": "> ann:\n> a\n\nb",
    "[quote author=ann link=topic=1.msg2#msg2 date=17]a[/quote]b": "> ann:\n> a\n\nb",
}
MARKDOWN = {
    "id||io||t ||f||||u||||n|| st>!up!<id mo>!r!<on": "idiot fun stupid moron",
    ">!a!< ||**b** c|| mo||ron || d": "a b c moron  d",
    "a || b || c, and ||d||": "a || b || c, and d",
    "a||b >!c": "a||b >!c",
    "`||a|| [b]c[/b] <@1> >!d!<`": "||a|| [b]c[/b] <@1> >!d!<",
    "```\n||a|| <@1>\n```": "||a|| <@1>",
    "<b>!a!</b> hi!<@1>!": "!a! hi!@user!",
    "<div>id[b][/b]iot</div>": "idiot",
    "[code](https://a.example) [b](https://a.example)": "code b",
    "<@41> <@!41> <@&41> <@U04AB12CD3E> <@U04AB|ann>": "@user @user @user @user @ann",
    "<#C04ZY|general> <#41> <!here> <!subteam^S04AB|@ops>": "#general #channel @here @ops",
    "<:kekw:51> <a:nod:71> </ban user:81>": ":kekw: :nod: /ban user",
    "<t:86400:R>, <!date^86400^{date_short}|2 Jan>": "1970-01-02 00:00 UTC, 2 Jan",
    "you<@41>fool": "you @user fool",
    "<@1> %\ufdd10% %&#xFDD1;0%": "@user %\ufffd0% %\ufffd0%",
}
HTML = {
    "<t>a &lt;3<br/>\nb</t>": "a <3\nb",
    "<r>k<B><s>[b]</s>il<e>[/b]</e></B>l <S><s>[s]</s>a<e>[/s]</e></S> <E>:)</E></r>": "kill a :)",
    '<r><COLOR color="#F00"><s>[color=#F00]</s>a<e>[/color]</e></COLOR></r>': "a",
    "<r><BLUR><s>[blur]</s>a<e>[/blur]</e></BLUR></r>": "a",
    '<r><QUOTE author="ann"><s>[quote=ann post_id=3]</s>a<e>[/quote]</e></QUOTE>b</r>': (
        "> ann:\n> a\n\nb"
    ),
    "<r><QUOTE><i>&gt; </i><p>a</p></QUOTE><p><EM><s>*</s>b<e>*</e></EM></p></r>": "> a\n\nb",
    "<r><LIST><s>[list]</s><LI><s>[*]</s>a</LI><LI><s>[*]</s>b</LI><e>[/list]</e></LIST></r>": (
        "- a\n- b"
    ),
    "<r><CODE><s>[code]</s>[b]a[/b]<e>[/code]</e></CODE></r>": "[b]a[/b]",
    "<r><B><s>[b]</s>cut sho": "cut sho",
    "<s>[b]</s> <i>a</i>": "[b] a",
}


@pytest.mark.parametrize(
    ("markup", "source", "whole"),
    [
        *(("markdown", *each) for each in (BBCODE | MARKDOWN).items()),
        *(("bbcode", *each) for each in BBCODE.items()),
        *(("html", *each) for each in HTML.items()),
        ("bbcode", "> *a* ||b|| &amp; `[b]c[/b]`", "> *a* ||b|| &amp; `c`"),
    ],
)
def test_a_post_reads_as_the_forum_shows_it(markup, source, whole):
    assert read_post(source, markup).whole == whole


@pytest.mark.parametrize("text", [*BBCODE, *list(MARKDOWN)[:5], "<@41> <!here>"])
def test_a_title_holds_no_marks(text):
    assert read_post(literal(text), "markdown").whole == text


IN_TAGS = [
    *("[color={}]a[/color]", "[font={}]a", "[url={}]a[/url]", "[img]{}[/img]", "[{}]", "[b x={}]"),
    *('[url="https://a.example" x={}]a[/url]', "[b:{0}]a[/b:{0}]", "[b]a[/b:{}]", "[user={}]"),
    *("[quote={}]a[/quote]", "[img alt={}]https://a.example[/img]", "[code={}]a[/code]"),
]
IN_TOKENS = ["<@{}>", "<@1|{}>", "<:{}:1>", "<!{}>", "<!date^1^{}|a>", "<https://a.example|{}>"]
IN_XML = [
    *("<r><s>{}</s></r>", "<t><i>{}</i></t>", "<r><e>[{}]</e></r>", "<r><s>[b={}]</s></r>"),
    *('<r><IMG src="{0}">{0}</IMG></r>', "<r><s>[quote={}]</s></r>", "<t></t>{}", "<r><B {}></r>"),
]


@pytest.mark.parametrize(
    ("markup", "template"),
    [
        *(("markdown", each) for each in IN_TAGS + IN_TOKENS),
        *(("bbcode", each) for each in IN_TAGS),
        *(("html", each) for each in IN_XML),
    ],
)
def test_no_word_hides_in_a_mark(markup, template):
    assert "moron" in read_post(template.format("moron"), markup).whole


A, B = "https://a.example/x_y?a=1&copy=2", "https://b.example/y.png"


@pytest.mark.parametrize(
    ("markup", "source"),
    [
        ("markdown", f"[url={A}]see[/url][img]{B}[/img]"),
        ("markdown", f"<{A}|see>![]({B})"),
        ("bbcode", f"[URL='{A}']see[/URL][IMG width=\"90px\"]{B}[/IMG]"),
        ("bbcode", f"[url={A.replace(':', '&#58;')}:{UID}]see[/url:{UID}][img]{B}[/img]"),
        (
            "html",
            f'<r><URL url="{A}"><s>[url={A}]</s>see<e>[/url]</e></URL><IMG src="{B}">'
            f'<s>[img]</s><URL url="{B}">{B}</URL><e>[/img]</e></IMG></r>',
        ),
    ],
)
def test_addresses_become_links(markup, source):
    post, links = read_with_links(source, markup)
    assert (post.whole, links) == ("see", (f"link: {A}", f"image: {B}"))


@pytest.mark.parametrize(
    ("markup", "link"),
    [("markdown", "[a]({})"), ("html", '<a href="{}">a</a>'), ("bbcode", "[url={}]a[/url]")],
)
def test_the_watchlist_sees_every_address_in_full(markup, link):
    addresses = [*(f"https://a.example/{n}" for n in range(20)), f"/{'x' * 500}/b%61d.example"]
    reading = read(" ".join(map(link.format, addresses)), markup)
    assert Watchlist(["bad.example"]).find(reading.searchable) == ("bad.example",)


@pytest.mark.parametrize("markup", ["markdown", "bbcode", "html"])
@pytest.mark.parametrize(
    "unit",
    ["[b]", "[code]", '[url="', "[img]a", "||a ", ">!", "<@1|", "<t:9>", '<B a="', "<s>", "&#9"],
)
def test_marks_up_to_the_limit_are_read(markup, unit):
    text = ("<r>" + unit * limits.TEXT_CHARS)[: limits.TEXT_CHARS]
    assert len(read_post(text, markup).whole) < 5 * limits.TEXT_CHARS
