"""`ccc accounts`."""

import sys
from enum import StrEnum
from getpass import getpass
from typing import Annotated

import typer

from ccc_core.errors import CccError
from ccc_stream.cli.options import with_settings
from ccc_stream.console.accounts import Accounts
from ccc_stream.console.settings import ConsoleFileSettings
from ccc_stream.terminal import printable

_NO_ACCOUNTS = "There are no accounts. With no other login, the console is open on loopback only."


class RoleName(StrEnum):
    moderator = "moderator"
    admin = "admin"


app = typer.Typer(help="Manage who may sign in to the console.", no_args_is_help=True)


@app.command()
@with_settings
def add(
    name: str,
    settings: ConsoleFileSettings,
    admin: Annotated[
        bool, typer.Option(help="May see statistics, export, and manage people.")
    ] = False,
    password: Annotated[bool, typer.Option(help="Without one, only a proxy signs them in.")] = True,
) -> None:
    """Add an account. It asks for the password, or reads it from stdin."""
    accounts = Accounts(settings.accounts_file)
    if not accounts.find(name):
        typed = _read_password() if password else None
        accounts.save(name, "admin" if admin else "moderator", typed)
    elif admin and not password:
        accounts.change(name, role="admin")
    else:
        cure = "change it with `ccc accounts password` or `ccc accounts role`"
        raise CccError(f"there is already an account {name!r}; {cure}")
    print(f"Saved {printable(name)}.")


@app.command()
@with_settings
def password(name: str, settings: ConsoleFileSettings) -> None:
    """Give an account a new password, and sign it out everywhere. It asks, or reads stdin."""
    Accounts(settings.accounts_file).change(name, password=_read_password())
    print(f"{printable(name)} has a new password.")


@app.command()
@with_settings
def role(name: str, role: RoleName, settings: ConsoleFileSettings) -> None:
    """Make an account a moderator's or an admin's."""
    Accounts(settings.accounts_file).change(
        name, role="admin" if role is RoleName.admin else "moderator"
    )
    print(f"{printable(name)} has the role {role}.")


@app.command()
@with_settings
def remove(name: str, settings: ConsoleFileSettings) -> None:
    """Remove an account, and sign it out everywhere."""
    (accounts := Accounts(settings.accounts_file)).remove(name)
    print(f"Removed {printable(name)}.")
    if not accounts.all():
        print(_NO_ACCOUNTS)


@app.command()
@with_settings
def show(settings: ConsoleFileSettings) -> None:
    """List the accounts."""
    accounts = Accounts(settings.accounts_file).all()
    print("\n".join(f"{role:<9}  {printable(name)}" for name, role in accounts) or _NO_ACCOUNTS)


def _read_password() -> str:
    return getpass() if sys.stdin.isatty() else sys.stdin.readline().rstrip("\r\n")
