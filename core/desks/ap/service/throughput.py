"""The queue in figures, for Home and Learned beliefs. It imports nothing else of the desk, so that Home opens fast."""

from datetime import date
from decimal import Decimal

from core.evidence.work import Arrivals, Cleared
from core.ledger import counts
from core.ledger.records import record_id
from core.ledger.reports import BELIEFS
from core.ledger.workspaces import Workspace

_ACCEPTED = ("approved", "settled")
_OF_THE_INVOICE = [("invoice", name) for name in ("kind", "net", "payable", "currency")]


def arrivals(workspace: Workspace) -> list[Arrivals]:
    """Its questions are what a draft had to check when it was read, and the kinds of charge and pack sizes given."""
    found = [
        Arrivals(date.fromisoformat(day), count, count if automatic and status in _ACCEPTED else 0)
        for day, status, automatic, count in counts.grouped(workspace, "queue", ["arrived_on", "status"], "automatic")
    ]
    for at, readings in counts.as_added(workspace, "drafts", ("draft", "readings")):
        asked = sum(reading["status"] == "to_check" for reading in readings or ())
        found.append(Arrivals(at.astimezone().date(), questions=asked))
    for kind, field in (("charges", "charge"), ("packs", "size")):
        found += [Arrivals(at.astimezone().date(), questions=1) for at, _ in counts.as_added(workspace, kind, (field,))]
    return found


def cleared(workspace: Workspace) -> list[Cleared]:
    """By a belief, or by the policy that a manager made of one."""
    pinned = counts.ids_by_field(workspace, "policies", "belief")
    paths = [("status",), ("arrived_on",), ("paid_before",), *_OF_THE_INVOICE]
    found = []
    for fields, ids in counts.resting_on_beliefs(workspace, "queue", "automatic", paths, pinned.keys()):
        status, day, paid_before, kind, net, payable, currency = fields
        if status in _ACCEPTED:
            sign = -1 if kind == "credit_note" and Decimal(net) > 0 else 1
            amount = sign * Decimal(payable) - Decimal(paid_before or 0)
            beliefs = frozenset(record_id(workspace, BELIEFS, pinned[id]) if id in pinned else id for id in ids)
            found.append(Cleared(date.fromisoformat(day), amount, currency or "", beliefs))
    return found
