"""grant, team, bind, accounts"""

from typing import Annotated, Literal

import typer

from core.cli.common import Json, Workspace, emit
from core.engine import team as team_service
from core.engine.callers import DEFAULT_WORKSPACE, connect

commands = typer.Typer()

Trail = Annotated[bool, typer.Option("--trail", help="Every change, and who made it.")]


@commands.command()
def grant(
    person: Annotated[str, typer.Argument(metavar="EMAIL", help="As they sign in.")],
    role: Annotated[
        Literal["viewer", "analyst", "manager", "none"],
        typer.Argument(metavar="ROLE", help="viewer, analyst, manager or none."),
    ],
    desks: Annotated[list[str] | None, typer.Option("--desk", help="Default: every desk.")] = None,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Give someone a role in a workspace, or take it away."""
    team_service.grant(connect(workspace), person, None if role == "none" else role, desks or ())
    team(False, workspace, as_json)


@commands.command()
def team(
    trail: Trail = False,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """List who holds which role."""
    found = team_service.team(connect(workspace), trail)
    lines = [f"{g.person}  {g.desk}  {g.role or 'none'}  (by {g.author}, {g.recorded_at:%Y-%m-%d})" for g in found]
    emit(as_json, found, "\n".join(lines) or f"No one holds a role in {workspace}.")


@commands.command()
def bind(
    person: Annotated[str, typer.Argument(metavar="EMAIL", help="As their roles were granted.")],
    account: Annotated[str, typer.Argument(metavar="ACCOUNT", help="As they see it after signing in, or none.")],
    as_json: Json = False,
) -> None:
    """Tie an address's roles to an account at the sign-in provider."""
    team_service.bind(connect(), person, None if account == "none" else account)
    accounts(False, as_json)


@commands.command()
def accounts(trail: Trail = False, as_json: Json = False) -> None:
    """List the account that each address is tied to."""
    found = team_service.accounts(connect(), trail)
    lines = [f"{one.person}  {one.account or 'none'}  (by {one.author}, {one.recorded_at:%Y-%m-%d})" for one in found]
    emit(as_json, found, "\n".join(lines) or "No address is tied to an account.")
