"""Whether the models and the policy that a worker would load pass their checks."""

from collections.abc import AsyncIterator
from pathlib import Path

from ccc_core.errors import CccError
from ccc_core.model.bundle import multilingual_bundle
from ccc_stream.kafka.findings import Finding
from ccc_stream.settings import WorkerSettings


async def check_bundle(settings: WorkerSettings) -> AsyncIterator[Finding]:
    bundles: dict[str, Path | None] = {"live": None}
    if settings.registry:
        registry = settings.require_registry()
        plan = registry.read().plan
        roles = {"live": plan.live, "canary": plan.canary, "shadow": plan.shadow}
        bundles |= {role: registry.bundle(name) for role, name in roles.items() if name}
    if (other := settings.multilingual_model or multilingual_bundle()) not in (None, Path("none")):
        bundles["multilingual"] = other
    for role, bundle in bundles.items():
        try:
            scorer = settings.scorer(bundle)
        except (CccError, OSError) as error:
            cure = "copy the whole bundle again, or choose another model"
            yield Finding("failure", f"the {role} model does not load: {error}", cure)
        else:
            yield Finding("ok", f"the {role} model, {scorer.name}, loads and passes its probes")


async def check_policy(settings: WorkerSettings) -> AsyncIterator[Finding]:
    if settings.policy:
        yield Finding("ok", f"{settings.policy} holds {settings.load_policy().name}")
