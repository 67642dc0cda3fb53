"""What rules may know of a post."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import Any
from urllib.parse import unquote

from cel_expr_python import cel

from ccc_core.model.scores import Scores
from ccc_core.rules.language import RUNTIME
from ccc_core.threads.case import Case

# As a browser reads an address: any slashes will do, and the host comes after the last `@`.
_AUTHORITY = re.compile(
    r"""(?:https?:[/\\]*+|^//|(?<![\w@./-])(?=www\.))([^\s/\\?#<>"]++)""",
    re.IGNORECASE | re.MULTILINE,
)
_HOST = re.compile(r"[\w-]++(?:\.[\w-]++)++")
_CEL_INTS = range(-(2**63), 2**64)

_FACTS: dict[str, Callable[[Case, Scores], object]] = {
    "scores": lambda _, scores: _known(scores),
    "scores.attributes": lambda _, scores: scores.by_name(),
    "text": lambda case, _: _for_cel(case.post.whole),
    "domains": lambda case, _: domains(case.searchable),
    "community": lambda case, _: _for_cel(case.comment.community or "").casefold(),
    "language": lambda case, _: case.language.code or "",
    "reports": lambda case, _: case.comment.reports,
    "metadata": lambda case, _: _for_cel(case.comment.metadata),
}


def facts(case: Case, scores: Scores, variables: Iterable[str]) -> cel.Activation:
    return RUNTIME.Activation({name: _FACTS[name](case, scores) for name in variables})


def domains(text: str) -> list[str]:
    """The host of each address, once, in lower case and without `www.`."""
    authorities = (unquote(each.rpartition("@")[2]) for each in _AUTHORITY.findall(text))
    plain = (unicodedata.normalize("NFKC", each).replace("。", ".") for each in authorities)
    hosts = (found[0] for each in plain if (found := _HOST.match(each.lower())))
    return list(dict.fromkeys(host.removeprefix("www.") for host in hosts))


def _known(scores: Scores) -> dict[str, float]:
    return scores.by_name() | ({} if scores.alone is None else {"abuse": scores.alone})


def _for_cel(value: Any) -> Any:
    """The library ends a string at a NUL, and refuses a whole map for one huge number."""
    if isinstance(value, str):
        return value.replace("\0", "\ufffd")
    if isinstance(value, dict):
        return {_for_cel(key): _for_cel(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_for_cel(each) for each in value]
    return float(value) if isinstance(value, int) and value not in _CEL_INTS else value
