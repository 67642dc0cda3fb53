# ruff: noqa: RUF001
"""Model-written disguises, and ordinary text that only looks like one."""

import pytest

from ccc_core.text.disguises import undisguise


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("Ｏｎｌｙ ａ ｍｏｒｏｎ", "only a moron"),
        ("𝐎𝐧𝐥𝐲 𝐚 𝓶𝓸𝓻𝓸𝓷", "only a moron"),
        ("Ⓞⓝⓛⓨ ⓐ 🅼🅾🆁🅾🅽", "only a moron"),
        ("⒜ 🅜🅞🅡🅞🅝", "a moron"),
        ("ᴀ ᴘᴀᴛʜᴇᴛɪᴄ ғᴏᴏʟ", "a pathetic fool"),
        ("a stuрid mоrоn", "a stupid moron"),
        ("you are а ѕсum", "you are a scum"),
        ("an ιdιοt", "an idiot"),
        ("a moㅤron, an id\u200biot, a fo\u00adol", "a moron, an idiot, a fool"),
        ("a moron🤣", "a moron 🤣"),
        ("you👏are👏stupid", "you 👏 are 👏 stupid"),
        ("wir🇩🇪wollen", "wir de wollen"),
        ("这是什么意思呢我不知道 mоrоn", "这是什么意思呢我不知道 moron"),
        ("idiot™ moron笑", "idiot tm moron 笑"),
        ("a 5tup1d m0r0n", "a stupid moron"),
        ("1d10t, 1oser, ki11 y0urself", "idiot, loser, kill yourself"),
        ("$hit, b!tch, a$$, a55hole", "shit, bitch, ass, asshole"),
        ("a sc0undr3l", "a scoundrel"),
        ("f*ck you, m*ron, f***ing sh**", "fuck you, moron, fucking shit"),
        ("stuuuupid idiooot", "stupid idiot"),
        ("id.iot mo-ron", "idiot moron"),
        ("What a m o r o n.", "what a moron."),
        ("What a m.o.r.o.n.", "what a moron."),
        ("an i-d-i-o-t, a l_o_s_e_r", "an idiot, a loser"),
        ("y o u a r e s t u p i d", "you are stupid"),
        ("k i l l  y o u r s e l f", "kill yourself"),
        ("c l a s s i c", "classic"),
        ("See https://example.org/critics-are-idiots now", "see now"),
        ("See www.example.org/idiots, you moron", "see you moron"),
    ],
)
def test_a_disguise_is_undone(written, read):
    assert undisguise(written).lower().split() == read.split()


@pytest.mark.parametrize(
    "text",
    [
        "It took 45s on the A55, and we won 3 to 1, then 1 2 3 4 5.",
        "An mp3, b2b, x86, H2O, covid19, the 1st and v1.2.3 cost $15.",
        "Am I a fan? It's a b-side, e.g. a well-known one, as a I'd say.",
        "That is *so* good, and a* is an algorithm.",
        "Спасибо, а у вас есть сок? Это сор.",
        "Ευχαριστώ, και το νερό.",
        "Kırmızı ışık, İstanbul, naïve café.",
        "これは本当ですか。谢谢你。감사합니다.",
        "He wrote привет to me.",
        "Ты сукa, и это всё.",
        "Вот мой iPhone, а вот сок.",
        "Το Linux και το νερό είναι εδώ.",
        "Çoook güüüzel, aşşşırı iyi, sıkııı, ı ı ı.",
        "这个说法真是low的很",
        "SNS에서 봤어요",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert undisguise(text) == text
