"""The roles of a registry's versions, and the steps of a rollout."""

from typing import Annotated, Self

from pydantic import BaseModel, Field

from ccc_core.errors import CccError

VersionName = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]*$")]


class Plan(BaseModel, frozen=True):
    promoted: tuple[VersionName, ...] = ()
    """The last is live, and a rollback uncovers the one before. Under all lies a worker's own."""
    canary: VersionName | None = None
    canary_share: float = Field(0, ge=0, le=1)
    shadow: VersionName | None = None

    @property
    def live(self) -> str | None:
        return self.promoted[-1] if self.promoted else None

    @property
    def candidate(self) -> str | None:
        return self.canary or self.shadow

    @property
    def roles(self) -> dict[str, str]:
        roles = {"live": self.live, "canary": self.canary, "shadow": self.shadow}
        return {role: name for role, name in roles.items() if name}

    def with_shadow(self, name: str) -> Self:
        self._refuse_if_live(name)
        plan = self._without_canary() if name == self.canary else self
        return plan.model_copy(update={"shadow": name})

    def with_canary(self, name: str, share: float) -> Self:
        self._refuse_if_live(name)
        shadow = None if name == self.shadow else self.shadow
        return self.model_copy(update={"canary": name, "canary_share": share, "shadow": shadow})

    def promoting(self, name: str) -> Self:
        """Ends all trials, since they were against the model that now steps down."""
        return self if name == self.live else type(self)(promoted=(*self.promoted, name))

    def rolled_back(self) -> Self:
        if self.canary:
            return self._without_canary()
        if self.shadow:
            return self.model_copy(update={"shadow": None})
        if not self.promoted:
            raise CccError("nothing to roll back: there is no canary, shadow or promoted version")
        return self.model_copy(update={"promoted": self.promoted[:-1]})

    def _without_canary(self) -> Self:
        return self.model_copy(update={"canary": None, "canary_share": 0})

    def _refuse_if_live(self, name: str) -> None:
        if name == self.live:
            raise CccError(f"{name} is live already; add another version to try against it")
