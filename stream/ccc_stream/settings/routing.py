"""All that a decision depends on, with a broker or without."""

from collections.abc import Callable

from ccc_core.judge import Judge
from ccc_core.policy import Policy
from ccc_core.scores import Scorer
from ccc_stream.settings.inputs import InputSettings
from ccc_stream.settings.models import ModelSettings
from ccc_stream.settings.perspective import PerspectiveSettings


class RoutingSettings(PerspectiveSettings, InputSettings, ModelSettings, Policy):
    def judge(self, scorer_for_thread: Callable[[str], Scorer] | None = None) -> Judge:
        if scorer_for_thread is None:
            scorer = self.scorer()
            return self.judge(lambda _: scorer)
        return Judge(scorer_for_thread, self, self.second_opinion(), self.perspective == "decide")
