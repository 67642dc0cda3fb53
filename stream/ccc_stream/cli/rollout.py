"""`ccc rollout`: the steps of a rollout. Workers take up each within seconds."""

from pathlib import Path
from typing import Annotated

import orjson
import typer

from ccc_core.errors import CccError
from ccc_core.model.bundle import Bundle, bundle_path
from ccc_core.rollout.plan import Plan
from ccc_core.rollout.registry import History, Registry
from ccc_stream.cli.options import with_settings
from ccc_stream.cli.rollout_compare import compare
from ccc_stream.settings.models import ModelSettings, RegistrySettings
from ccc_stream.terminal import printable

_CHANGES_SHOWN = 10


class AddSettings(RegistrySettings, ModelSettings):
    pass


def add(
    folder: Annotated[Path, typer.Argument(help="A model bundle.", parser=bundle_path)],
    settings: AddSettings,
) -> None:
    """Check a bundle, copy it into the registry, and print its version's name."""
    registry = settings.require_registry()
    settings.scorer(folder)
    print(registry.add(Bundle.read(folder)))


def shadow(
    settings: RegistrySettings,
    name: Annotated[str | None, typer.Argument(help="Unset: the newest version.")] = None,
) -> None:
    """Try a version on live traffic. It changes no decision."""

    def step(history: History) -> tuple[str, Plan]:
        version = history.find(name or _newest(history))
        return version, history.plan.with_shadow(version)

    registry = settings.require_registry()
    _show(registry, registry.change("shadow", step).plan)


def canary(
    settings: RegistrySettings,
    name: Annotated[
        str | None, typer.Argument(help="Unset: the canary, else the shadow, else the newest.")
    ] = None,
    percent: Annotated[float, typer.Option(help="Of threads.")] = 5,
) -> None:
    """Let a version decide a share of the threads."""
    if not 0 < percent <= 100:
        raise CccError("--percent should be above 0 and at most 100; `rollback` ends a canary")

    def step(history: History) -> tuple[str, Plan]:
        version = history.find(name or history.plan.candidate or _newest(history))
        return version, history.plan.with_canary(version, percent / 100)

    registry = settings.require_registry()
    _show(registry, registry.change("canary", step).plan)


def promote(
    settings: RegistrySettings,
    name: Annotated[str | None, typer.Argument(help="Unset: the canary, else the shadow.")] = None,
) -> None:
    """Let a version decide everything."""

    def step(history: History) -> tuple[str, Plan]:
        if not (chosen := name or history.plan.candidate):
            raise CccError("there is no canary or shadow to promote; name a version")
        version = history.find(chosen)
        return version, history.plan.promoting(version)

    registry = settings.require_registry()
    _show(registry, registry.change("promote", step).plan)


def rollback(settings: RegistrySettings) -> None:
    """Take back one step: the canary, else the shadow, else the last promotion."""

    def step(history: History) -> tuple[str, Plan]:
        plan = history.plan.rolled_back()
        return str(history.plan.candidate or history.plan.live), plan

    registry = settings.require_registry()
    change = registry.change("rollback", step)
    print(f"Took back {change.version}.")
    _show(registry, change.plan)


def status(
    settings: RegistrySettings,
    json: Annotated[bool, typer.Option("--json", help="With the whole log.")] = False,
) -> None:
    """Show which version has which role, and what changed when."""
    registry = settings.require_registry()
    history = registry.read()
    if json:
        plan = history.plan
        summary = {"live": plan.live, **plan.model_dump(), "versions": history.versions}
        print(orjson.dumps(summary | history.model_dump()).decode())
        return
    _show(registry, history.plan)
    print(f"\nVersions: {', '.join(history.versions) or 'none'}\n")
    for change in history.changes[-_CHANGES_SHOWN:]:
        share = f" at {change.plan.canary_share * 100:g}%" if change.action == "canary" else ""
        print(f"{change.at:%Y-%m-%d %H:%M:%S} UTC  {change.action:<8}  {change.version}{share}")


def _newest(history: History) -> str:
    if not history.versions:
        raise CccError("the registry is empty; `ccc rollout add DIR` puts a bundle there")
    return history.versions[-1]


def _show(registry: Registry, plan: Plan) -> None:
    if not plan.live:
        print("live    each worker's own model: CCC_MODEL, or the built-in one")
    for role, name in plan.roles.items():
        share = f" on {plan.canary_share * 100:g}% of threads" if role == "canary" else ""
        print(f"{role:<7} {name}{share}")
        try:
            Bundle.read(registry.bundle(name))
        except CccError as error:
            print(f"        Workers will refuse it: {printable(str(error))}")


app = typer.Typer(help="Try, promote and take back the models in a registry.", no_args_is_help=True)
for command in (add, shadow, canary, promote, rollback, status, compare):
    app.command()(with_settings(command))
