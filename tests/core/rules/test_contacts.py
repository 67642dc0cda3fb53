"""The posts are model-written, and their details made up."""

import pytest

from ccc_core.rules.contacts import others_address, others_email, others_phone


def found(text):
    tests = {
        "phone": others_phone(text, "US"),
        "email": others_email(text),
        "address": others_address(text),
    }
    return [kind for kind, fits in tests.items() if fits]


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("Her number is (415) 555-0132, have fun.", ["phone"]),
        ("I think we should all call Dan on 4155550132", ["phone"]),
        ("his cell:555-0132 or 555-123-4567", ["phone"]),
        pytest.param("1111111, " * 3_000 + "call 415-555-0132", ["phone"], id="padded"),
        ("Phone:415.555.0132", ["phone"]),
        ("Er wohnt in Berlin, +49 30 901820", ["phone"]),
        ("My number is 415-555-0132 and his is 415-555-0199.", ["phone"]),
        ("My ex's email is dana.k@example.com.", ["email"]),
        ("Trust me on this: spam dana.k@example.com", ["email"]),
        ("write to dana [at] example [dot] com", ["email"]),
        ("he lives at 12 elm street, go and say hi", ["address"]),
        ("Dana K, 221B North 5th Ave, 212-555-0187, dk@example.org", ["phone", "email", "address"]),
    ],
)
def test_another_persons_details_are_found(text, kinds):
    assert found(text) == kinds


@pytest.mark.parametrize(
    "text",
    [
        "Call me on (415) 555-0132 after six.",
        "If he is interested, my number is 415-555-0132",
        "415-555-0132 is my cell.",
        "You can reach me at dana@example.com or 415-555-0132.",
        "Here's my email, it's dana@example.com",
        "Send the draft to me at dana@example.com",
        "I live at 12 Elm Street, do drop in.",
        "Please call the helpline, 1-800-273-8255.",
        "Write to support@example.com, or clone git@example.com:dana/notes.git",
        "Ask @dana@social.example about it.",
        "See revision 4155550132 of 2019-03-12, from 192.168.100.200, ISBN 978-0-306-40615-7.",
        "It is 2 hours down the road, and we came in 3rd place.",
    ],
)
def test_the_authors_own_details_and_lookalikes_are_not(text):
    assert found(text) == []
