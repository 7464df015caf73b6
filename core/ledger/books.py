"""The books: what a desk may read even with memory off. It cannot reach history through them."""

from collections.abc import Iterable

from core.evidence.records import B, Record, Standing
from core.ledger.records import Records
from core.ledger.workspaces import Workspace


class Books:
    def __init__(self, workspace: Workspace | None) -> None:
        self._records = Records(workspace) if workspace else None

    def all(self, kind: type[B]) -> list[Record[B]]:
        return self._records.find(_book(kind)) if self._records else []

    def labelled(self, kind: type[B], labels: Iterable[str]) -> list[Record[B]]:
        return self._records.labelled(_book(kind), labels) if self._records else []

    def any_labelled(self, kind: type[B], label: str) -> bool:
        return self._records.any_labelled(_book(kind), label) if self._records else False

    def count_values(self, kind: type[B], field: str, among: int) -> dict[str, int]:
        return self._records.count_values(_book(kind), field, among) if self._records else {}


def _book(kind: type[B]) -> type[B]:
    if kind.standing is not Standing.BOOK:
        raise TypeError(f"{kind.kind} are history, and not among the books")
    return kind
