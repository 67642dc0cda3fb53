"""Follows the policy file."""

import logging
from codecs import BOM_UTF8
from collections.abc import Callable

from prometheus_client import Counter, Gauge

from ccc_core.errors import CccError
from ccc_core.records import Decision
from ccc_core.routing.policy import Policy
from ccc_core.routing.policy_file import parse_policy
from ccc_stream.reloader import Reloader
from ccc_stream.settings.routing import PolicySettings

log = logging.getLogger(__name__)

POLICY = Gauge("ccc_policy", "1 for the policy in force.", ["policy"])
REFUSED = Gauge("ccc_policy_refused", "1 while the policy file is wrong or unreadable.")
RULE_FAILURES = Counter("ccc_rule_failures", "Posts on which a policy's rule failed.", ["rule"])


def count_rule_failures(decision: Decision) -> None:
    for name in decision.failed_rules:
        RULE_FAILURES.labels(name).inc()


class PolicyReloader(Reloader):
    """`policy` is only ever replaced whole."""

    def __init__(
        self, settings: PolicySettings, on_policy: Callable[[Policy], None] = lambda _: None
    ) -> None:
        super().__init__(settings.policy)
        self._settings, self._on_policy = settings, on_policy
        self._last_seen: bytes | None = None
        self._last_tried: bytes | None = None
        self._adopt(settings.load_policy())

    def refresh(self) -> None:
        path = self._settings.policy
        assert path
        try:
            content, before = path.read_bytes(), self._last_seen
            self._last_seen = content
            # Half of a file that is being written may be a valid policy too.
            if content != before or content == self._last_tried:
                return
            self._last_tried = content
            policy = parse_policy(content, path, self._settings.default_rules)
            # A save empties the file first, and a slow or full disk can leave it so.
            if not content.removeprefix(BOM_UTF8).strip() and policy.name != self.policy.name:
                raise CccError(f"{path} is empty; to drop all of its rules, leave a comment in it")
        except (CccError, OSError) as error:
            self._last_tried = None if isinstance(error, OSError) else self._last_tried
            self._complain({"policy": str(error)}, self.policy.name)
        else:
            self._complain({}, self.policy.name)
            if policy.name != self.policy.name:
                self._adopt(policy)
                log.info("policy: %s", policy.name)
        REFUSED.set(bool(self._problems))

    def _adopt(self, policy: Policy) -> None:
        self.policy = policy
        POLICY.clear()
        POLICY.labels(policy.name).set(1)
        for name in policy.rule_names:
            RULE_FAILURES.labels(name)  # From zero, so that `increase()` sees the first.
        self._on_policy(policy)
