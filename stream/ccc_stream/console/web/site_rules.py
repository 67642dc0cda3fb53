"""The site's rules that a moderator picks from, as the policy file has them now."""

import asyncio
from collections.abc import AsyncIterator

from aiohttp import web

from ccc_core.records import Decision
from ccc_core.records.decisions import fingerprint
from ccc_core.records.verdicts import SiteRule
from ccc_stream.policy_reloader import PolicyReloader
from ccc_stream.settings.routing import PolicySettings


class SiteRules:
    def __init__(self, settings: PolicySettings) -> None:
        self._reloader = PolicyReloader(settings)

    async def following(self, _: web.Application) -> AsyncIterator[None]:
        task = asyncio.create_task(self._reloader.follow())
        yield
        task.cancel()

    @staticmethod
    def key(rule: SiteRule | None) -> str:
        """A form names a rule by this, since its place may change while a page is open."""
        return fingerprint(rule.name)[:12] if rule else ""

    def of(self, decision: Decision) -> dict[str, SiteRule]:
        rules = self._reloader.policy.for_community(decision.community).site_rules
        return {self.key(rule): rule for rule in rules}

    def picked(self, decision: Decision, key: str) -> SiteRule | None:
        return self.of(decision).get(key)
