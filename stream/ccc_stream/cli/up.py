"""`ccc up`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ccc_core.errors import CccError
from ccc_stream.up.settings import UpSettings, adopt_file


def up(
    settings: UpSettings,
    file: Annotated[
        Path | None, typer.Argument(help="Any part's settings, in lines like CCC_SITE=a.org.")
    ] = None,
    systemd: Annotated[
        bool, typer.Option("--systemd", help="Print a unit, and run nothing.")
    ] = False,
) -> None:
    """Keep everything running on this machine, with a broker unless CCC_BROKER is set."""
    from ccc_stream.up.plan import KNOWN, lock, prepare
    from ccc_stream.up.supervisor import become_supervisor
    from ccc_stream.up.systemd import unit

    if sys.platform != "linux":
        raise CccError("`ccc up` needs Linux; elsewhere, use the Compose file")
    given = settings.model_dump(exclude_unset=True)
    text = unit(file, given) if systemd else None
    if file:
        adopt_file(file, KNOWN)
    settings = UpSettings.load(**given)
    if text:
        print(text)
        return
    settings.state_dir = settings.state_dir.absolute()
    become_supervisor(prepare(settings, lock(settings.state_dir)))
