"""Granting and withdrawing roles, and tying them to accounts."""

import re
from collections.abc import Sequence

from core.engine.callers import Caller
from core.engine.registry import DESKS, listing
from core.errors import BadInput
from core.evidence.roles import ROLES, Role
from core.ledger import grants
from core.ledger.accounts import Binding, bindings, changes, rebind
from core.ledger.grants import Grant


def grant(caller: Caller, person: str, role: Role | None, desks: Sequence[str] = ()) -> None:
    """Give a role at these desks, or at all. No role takes it away. A manager grants at their own desks only."""
    names = list(dict.fromkeys(listing(desk).name for desk in desks)) or [desk.name for desk in DESKS]
    for name in names:
        caller.require("manager", name)
    person = _address(caller, person)
    if role is not None and role not in ROLES:
        raise BadInput(f"There is no role {role}. The roles are: {', '.join(ROLES)}.")
    grants.set_role(caller.open_workspace(), person, names, role, caller.actor)


def team(caller: Caller, trail: bool = False) -> list[Grant]:
    """The roles held at the desks that the caller manages, or with `trail` every change to them."""
    desks, workspace = caller.require_any("manager"), caller.existing_workspace()
    found = (grants.changes if trail else grants.held)(caller.services.database, workspace) if workspace else []
    return [item for item in found if item.desk in desks]


def accounts(caller: Caller, trail: bool = False) -> list[Binding]:
    """The account that each address is tied to, or with `trail` every change to that."""
    caller.require_administrator()
    return (changes if trail else bindings)(caller.services.database)


def bind(caller: Caller, person: str, account: str | None) -> None:
    """Give this address's roles, in every workspace, to this account. With none, to the next that shows it verified."""
    caller.require_administrator()
    account = (account or "").strip()
    if account and not re.fullmatch(r"[^\s#]+#.+", account):
        raise BadInput("That is not an account. Copy the whole line that the person sees after signing in.")
    rebind(caller.services.database, _address(caller, person), account or None, caller.actor)


def _address(caller: Caller, person: str) -> str:
    """A proxy may know people by a login name. So may a role that is held already, which can then still be changed."""
    person, settings = person.strip().lower(), caller.services.settings
    by_name = settings.proxy_user_header and not settings.oidc_issuer
    pattern = r"[^\s,]{1,254}" if by_name else r"[^\s,;@<>]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){0,8}"
    if not (re.fullmatch(pattern, person) or grants.held(caller.services.database, person=person)):
        raise BadInput("Name the person by the email address that they sign in with, such as dana@example.com.")
    return person
