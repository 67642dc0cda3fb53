"""Whether a text gives another person's phone number, e-mail address or street address.

The words that say whose it is are English. In another language every such detail counts.
"""

import re
from collections.abc import Iterable

import phonenumbers
from phonenumbers import PhoneNumberType

_NEAR = 80
# Each takes the library a tenth of a millisecond. A post with more may hide one among them.
_MOST_NUMBERS = 2_000

_NUMBER = re.compile(
    r"(?<![\w/=.#%&?+-])[+(]{0,2}\d(?:[ ().\u2010-\u2015-]{0,3}\d){6,24}+(?![\w/])"
)
_NO_PHONE = re.compile(
    r"\d{1,3}(\.\d{1,3}){3}|\d+\.\d+|(19|20)\d\d[-–]\d\d.*|\d\d?[-.]\d\d?[-.]\d{4}"
)
_SPEAKS_OF_PHONES = re.compile(
    r"\b(call|ring|dial|text|phone|telephone|tel|cell|mobile|whatsapp|(his|her|their|'s) number)\b",
    re.IGNORECASE,
)
_OF_A_BUSINESS = (PhoneNumberType.TOLL_FREE, PhoneNumberType.PREMIUM_RATE)

# One that goes on with `:path` or `/path` names a machine.
_EMAIL = re.compile(
    r"(?<![\w.+/:=@-])(?P<mailbox>\w[\w.+-]{0,63}+)(?:@| ?[\[(]at[\])] ?)"
    r"(?:[\w-]{1,63}+(?:\.| ?[\[(]dot[\])] ?)){1,5}[a-z]{2,24}+(?![\w@/-]|:\S|\.\w)",
    re.IGNORECASE,
)
_OF_A_ROLE = re.compile(
    r"(.*[.+-])?(abuse|admin|billing|bugs|contact|dev|devel|feedback|git|hello|help|info|legal"
    r"|lists?|no-?reply|office|permissions|postmaster|press|privacy|root|sales|security|support"
    r"|team|users?|webmaster|l)([.+-].*)?",
    re.IGNORECASE,
)

_STREET = (
    r"(?:street|st|avenue|ave|road|rd|boulevard|blvd|lane|ln|drive|dr|terrace|crescent|close"
    r"|court|ct|place|way|parkway|circle)"
)
_ADDRESS = re.compile(
    rf"(?<![\w.,:$-])\d{{1,5}}[a-z]?,? (?P<name>(?:(?:[a-z][a-z'.]*+|\d+(?:st|nd|rd|th)) ){{1,3}}?)"
    rf"(?P<kind>{_STREET})\b",
    re.IGNORECASE,
)
_SPEAKS_OF_A_HOME = re.compile(
    r"\b(lives?|living|resides?|stays?|staying|address|house|home|find (him|her|them))\b"
    r"[^\d.!?]{0,20}$",
    re.IGNORECASE,
)

_DETAIL = r"(?:number|phone|cell|mobile|whatsapp|e-?mail|mail|address|contact|details|house|place)"
_KIND = r"(?:own|new|old|work|home|office|personal|direct|current|private|real|street)"
_MINE = rf"\b(?:my|our) (?:{_KIND} ){{0,2}}(?:cell|tele)?{_DETAIL}|\bmine\b"
_WHOSE = re.compile(
    rf"(?P<own>{_MINE}|\b(?:me|us)(?: \w+){{0,3}}? (?:at|on|via):?\W*$"
    r"|\b(?:call|ring|text|e-?mail|mail|contact|reach|message|whatsapp|write(?: to)?) (?:me|us)\b"
    r"|\b(?:i|we)(?: \w+)? (?:live|moved|can be (?:reached|contacted))\b"
    r"|\b(?:i|we)(?:['’]m|['’]re| am| are) (?:\w+ )?(?:at|on)\b)"
    r"|\b(?:he|she|they|him|his|hers?|them|theirs?|your|lives|\w+(?<!\bit)(?<!here)(?<!that)['’]s)\b",
    re.IGNORECASE,
)
_IS_MINE = re.compile(rf"\W{{0,3}}(?:is|that['’]s|that is) (?:{_MINE})", re.IGNORECASE)


def others_phone(text: str, country: str) -> bool:
    """`country` is where a number with no `+` is dialled from."""
    numbers = [each for each in _NUMBER.finditer(text) if not _NO_PHONE.fullmatch(each[0])]
    phones = (each for each in numbers if _is_a_phone(each, country))
    return len(numbers) > _MOST_NUMBERS or _any_of_others(phones)


def others_email(text: str) -> bool:
    if not any(mark in text for mark in ("@", "at]", "at)")):
        return False
    found = _EMAIL.finditer(text)
    return _any_of_others(each for each in found if not _OF_A_ROLE.fullmatch(each["mailbox"]))


def others_address(text: str) -> bool:
    return _any_of_others(filter(_is_an_address, _ADDRESS.finditer(text)))


def _is_a_phone(found: re.Match[str], country: str) -> bool:
    """Bare digits are more often an id, so they count only where the text speaks of phones."""
    if _SPEAKS_OF_PHONES.search(_before(found)):
        leniency = phonenumbers.Leniency.POSSIBLE
    elif found[0].isdigit():
        return False
    else:
        leniency = phonenumbers.Leniency.STRICT_GROUPING
    return any(
        phonenumbers.number_type(match.number) not in _OF_A_BUSINESS
        for match in phonenumbers.PhoneNumberMatcher(found[0], country, leniency, max_tries=3)
    )


def _is_an_address(found: re.Match[str]) -> bool:
    """`2 hours down the road` is none."""
    words = [*found["name"].split(), found["kind"]]
    is_a_name = not any(word[0].islower() for word in words)
    return is_a_name or bool(_SPEAKS_OF_A_HOME.search(_before(found)))


def _any_of_others(details: Iterable[re.Match[str]]) -> bool:
    return not all(map(_is_the_authors, details))


def _is_the_authors(found: re.Match[str]) -> bool:
    """The last words before it that speak of a person decide."""
    owners = [each["own"] for each in _WHOSE.finditer(_before(found))]
    return bool((owners and owners[-1]) or _IS_MINE.match(found.string, found.end()))


def _before(found: re.Match[str]) -> str:
    return found.string[max(0, found.start() - _NEAR) : found.start()]
