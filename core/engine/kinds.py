"""Finds a kind of record, or its importer, by name, and says who may touch it. Only its own desk is imported."""

from core.engine.callers import Caller
from core.engine.contract import load_desk
from core.engine.registry import DESKS
from core.errors import BadInput
from core.evidence.beliefs import Review
from core.evidence.mappings import SavedMapping
from core.evidence.readings import Confirmation
from core.evidence.records import Body, Standing
from core.evidence.roles import Role
from core.evidence.rules import Rule
from core.intake.importers import Importer, RuleImporter

IMPORT_KINDS = (*(kind for desk in DESKS for kind in desk.imports), Rule.kind)
AT_EVERY_DESK = (Rule.kind, Review.kind, Confirmation.kind, SavedMapping.kind)  # each such record names its desk
_SHARED: dict[str, type[Body]] = {body.kind: body for body in (Rule, Review, Confirmation, SavedMapping)}
DESK_OF = {kind: desk.name for desk in DESKS for kind in (*desk.imports, *desk.other_kinds)}
KINDS = (*DESK_OF, *AT_EVERY_DESK)
_MANAGERS_BOOKS = [kind for desk in DESKS for kind in desk.managers_books]


def body_of(kind: str) -> type[Body]:
    if kind in _SHARED:
        return _SHARED[kind]
    for desk in DESKS:
        if desk.name == DESK_OF.get(kind):
            return next(body for body in load_desk(desk.name).kinds if body.kind == kind)
    raise BadInput(f"There is no kind of record called {kind}.", f"The kinds are: {', '.join(KINDS)}.")


def is_book(kind: str) -> bool:
    return body_of(kind).standing is Standing.BOOK


def importer(kind: str) -> Importer:
    """Its description, its columns and its template."""
    if kind == Rule.kind:
        return RuleImporter({desk.name: desk.title for desk in DESKS})
    for desk in DESKS:
        if kind in desk.imports:
            return load_desk(desk.name).importers[kind]
    raise BadInput(f"There is no import called {kind}. The kinds are: {', '.join(IMPORT_KINDS)}.")


def desk_of(body: Body) -> str:
    return body.desk if isinstance(body, Rule | Review | Confirmation | SavedMapping) else DESK_OF[body.kind]


def readable_kinds(caller: Caller) -> list[str]:
    """Of rules, reviews, confirmations and mappings, the caller may still read only those of their own desks."""
    desks = caller.require_any("viewer")
    return [kind for kind in KINDS if kind in AT_EVERY_DESK or DESK_OF[kind] in desks]


def role_to_change(kind: str) -> Role:
    """What a desk goes by is a manager's: rules, policies, tolerances, and the books that no one imports."""
    if kind in (Confirmation.kind, SavedMapping.kind):
        return "analyst"
    standing = body_of(kind).standing
    ours = standing is Standing.BOOK and (kind in _MANAGERS_BOOKS or kind not in IMPORT_KINDS)
    return "manager" if ours or standing is Standing.STATEMENT else "analyst"
