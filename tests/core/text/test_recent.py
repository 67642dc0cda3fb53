from ccc_core.text.recent import recent


def test_the_post_that_was_used_longest_ago_is_forgotten():
    encoded = []
    upper = recent(lambda text: encoded.append(text) or text.upper(), capacity=2)
    assert [upper(text) for text in "abacab"] == list("ABACAB")
    assert encoded == list("abcb")
