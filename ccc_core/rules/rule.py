"""A named rule, and what a list of them makes of a post.

The libraries are imported with the first rule, so a process with none is spared their memory.
"""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, NamedTuple

from pydantic import AfterValidator, BaseModel, Field

from ccc_core.model.scores import Scores
from ccc_core.records.decisions import ROUTES, Route
from ccc_core.threads.case import Case

if TYPE_CHECKING:
    from ccc_core.rules.condition import Condition


@lru_cache(maxsize=4096)
def _compiled(source: str) -> "Condition":
    from ccc_core.rules.condition import Condition

    return Condition(source)


def _compiles(source: str) -> str:
    _compiled(source)
    return source


_NOT_IN_A_LINE = {"Cc", "Cs", "Zl", "Zp"}


def _is_a_name(name: str) -> str:
    if not name.strip() or any(unicodedata.category(each) in _NOT_IN_A_LINE for each in name):
        raise ValueError("must be one line of text")
    return name


class Rule(BaseModel, frozen=True, extra="forbid"):
    name: Annotated[str, Field(max_length=100), AfterValidator(_is_a_name)]
    when: Annotated[str, Field(max_length=20_000), AfterValidator(_compiles)]
    route: Route

    @property
    def condition(self) -> "Condition":
        return _compiled(self.when)

    def names(self, score: str) -> bool:
        return score in self.condition.scores


class Matches(NamedTuple):
    """The rules that fit a post, and those that failed on it."""

    fitting: tuple[Rule, ...] = ()
    failed: tuple[str, ...] = ()

    @property
    def review(self) -> Rule | None:
        """The first of those that ask for the most."""
        asking = (rule for rule in self.fitting if rule.route != "allow")
        return min(asking, key=lambda rule: ROUTES.index(rule.route), default=None)

    @property
    def exemptions(self) -> list[Rule]:
        """A rule that asks for review wins over them all."""
        return [] if self.review else list(self.fitting)


class RuleBook:
    """A post's heat is known later than all else, so the rules that read it are asked apart."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = rules
        self._on_heat = [(rule, rule.condition) for rule in rules if rule.names("heat")]
        self._others = [(rule, rule.condition) for rule in rules if not rule.names("heat")]
        self._variables = {name for rule in rules for name in rule.condition.variables}
        self._for_heat = {name for _, each in self._on_heat for name in each.variables}
        self.reads_heat = bool(self._on_heat)

    def consult(self, case: Case, scores: Scores) -> Matches:
        """Until `with_heat`, a rule that needs the heat does not fit, and has not failed."""
        matches = _ask(self._others, self._variables, case, scores)
        return self.with_heat(matches, case, scores)

    def with_heat(self, earlier: Matches, case: Case, scores: Scores) -> Matches:
        if not self.reads_heat:
            return earlier
        later = _ask(self._on_heat, self._for_heat, case, scores)
        fitting = [*(rule for rule in earlier.fitting if not rule.names("heat")), *later.fitting]
        failed = earlier.failed + (() if scores.heat is None else later.failed)
        return Matches(tuple(sorted(fitting, key=self._rules.index)), failed)


def _ask(
    rules: Sequence[tuple[Rule, "Condition"]], variables: set[str], case: Case, scores: Scores
) -> Matches:
    if not rules:
        return Matches()
    from ccc_core.rules.facts import facts

    post, fitting, failed = facts(case, scores, variables), [], []
    for rule, condition in rules:
        if (answer := condition.ask(post)) == "no":
            continue
        # Or a spammer could slip past a rule by giving it too many links.
        if answer == "yes" or (answer == "overwhelmed" and rule.route != "allow"):
            fitting.append(rule)
        if answer != "yes":
            failed.append(rule.name)
    return Matches(tuple(fitting), tuple(failed))
