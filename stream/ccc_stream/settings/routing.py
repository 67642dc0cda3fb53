"""All that a decision depends on, with a broker or without."""

from collections.abc import Callable
from copy import copy
from pathlib import Path
from typing import Any

from pydantic import Field

from ccc_core.model.scores import Scorer
from ccc_core.routing.pipeline import Pipeline
from ccc_core.routing.policy import CommunityPolicy, Policy
from ccc_core.routing.policy_file import read_policy
from ccc_stream.settings.base import Settings
from ccc_stream.settings.inputs import InputSettings
from ccc_stream.settings.models import ModelSettings
from ccc_stream.settings.perspective import PerspectiveSettings

_POLICY_FIELDS: dict[str, Any] = {name: copy(field) for name, field in Policy.model_fields.items()}


class PolicySettings(Settings):
    review_budget: float = _POLICY_FIELDS["review_budget"]
    abuse_threshold: float = _POLICY_FIELDS["abuse_threshold"]
    toxicity_threshold: float | None = _POLICY_FIELDS["toxicity_threshold"]
    sample_share: float = _POLICY_FIELDS["sample_share"]
    policy: Path | None = Field(
        None, description="A policy file, whose rules take the place of the four above."
    )

    @property
    def default_rules(self) -> Policy:
        # A default must not pass for a choice: `toxicity_threshold` alone turns the other off.
        return Policy(
            **self.model_dump(include=set(CommunityPolicy.model_fields), exclude_unset=True)
        )

    def load_policy(self) -> Policy:
        return read_policy(self.policy, self.default_rules) if self.policy else self.default_rules


class RoutingSettings(PerspectiveSettings, InputSettings, ModelSettings, PolicySettings):
    def pipeline(self, scorer_for_thread: Callable[[str], Scorer] | None = None) -> Pipeline:
        if scorer_for_thread is None:
            scorer = self.scorer()
            return self.pipeline(lambda _: scorer)
        return Pipeline(
            scorer_for_thread,
            self.load_policy(),
            self.second_opinion(),
            perspective_decides=self.perspective == "decide",
            multilingual=self.multilingual_scorer(),
        )
