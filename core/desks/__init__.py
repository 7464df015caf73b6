"""The registry of desks. A desk's package is imported only when it is used."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from core.errors import BadInput

if TYPE_CHECKING:
    from core.desks.contract import Desk


@dataclass(frozen=True)
class Listing:
    """What is known of a desk without importing it. Its package is core.desks.NAME, its page pages/NAME.py."""

    name: str
    title: str
    icon: str
    command: str
    purpose: str
    imports: tuple[str, ...]  # the kinds of record that make its history
    other_kinds: tuple[str, ...] = ()  # those that the desk itself keeps

    def load(self) -> "Desk[Any, Any, Any]":
        desk: Desk[Any, Any, Any] = import_module(f"core.desks.{self.name}.desk").DESK
        return desk


DESKS = (
    Listing(
        name="pitch",
        title="Pitch audit",
        icon=":material/rocket_launch:",
        command="pitch",
        purpose="Checks a deck's arithmetic, and names your own comparable investments with what became of them.",
        imports=("investments",),
        other_kinds=("evaluations",),
    ),
    Listing(
        name="ap",
        title="AP queue",
        icon=":material/receipt_long:",
        command="ap check",
        purpose="Matches invoices to orders and receipts, clears what your reviewers always clear, and "
        "queues the rest.",
        imports=("vendors", "tolerances", "orders", "receipts", "invoices", "resolutions", "policies"),
        other_kinds=("queue", "recurring", "layouts"),
    ),
)


def listing(name: str) -> Listing:
    for desk in DESKS:
        if desk.name == name:
            return desk
    raise BadInput(f"There is no desk {name}. The desks are: {', '.join(desk.name for desk in DESKS)}.")
