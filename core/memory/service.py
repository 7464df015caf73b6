"""Memory as the rest of the product uses it: index what waits, and find what is like this."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from core.errors import MemoryUnavailable
from core.evidence.records import Likeness
from core.ledger.database import chunks
from core.ledger.workspaces import Workspace
from core.memory.banks import Bank, record_of
from core.memory.index import ACCOUNT, PASSAGES, BodyOf, Index, Progress, subject_tags
from core.memory.scale import scale_of
from core.memory.status import Server
from core.memory.worker import Missing

_BETWEEN_BATCHES = 0.03  # lets a question that waits for the index take its turn
_SHORT_WAIT = 40  # records that a question waits for, whoever else is indexing
_JUST_SAVED = 5  # records that a question takes from the top of a long backlog which nobody is working through
CUT_SHORT = (
    "Hindsight stopped before it had searched every record, so this search is incomplete. "
    "Whoever runs that server can raise its limit on how far a search goes."
)


@dataclass(frozen=True)
class Recall:
    scores: list[dict[str, float]]  # for each query, by record id, on the standard scale
    unindexed: Mapping[str, int]  # by kind, the records that it should have searched and could not see
    cut_short: bool = False

    @property
    def gap(self) -> str:
        if not self.unindexed:
            return CUT_SHORT if self.cut_short else ""
        total = sum(self.unindexed.values())
        kinds = ", ".join(kind.replace("_", " ") for kind in sorted(self.unindexed))
        return f"Memory has yet to index {total:,} record{'s' * (total > 1)} ({kinds}), so this search is incomplete."


@dataclass(frozen=True)
class Memory:
    server: Server
    folder: Path
    timeout: float
    accounts: bool = True  # a replay needs none, and so indexes less
    body_of: BodyOf | None = None  # finds a kind by its name, to index its passages

    def sync(self, workspace: Workspace, wait: bool, progress: Progress | None = None) -> None:
        """Return when every record is recallable. `wait` also waits for the server to start."""
        bank = self.bank(workspace, wait)
        index = Index(workspace, bank, self.accounts, self.body_of)
        index.ensure()
        scale_of(bank.endpoint, self.folder, self.timeout)
        if index.outbox.backlog().waiting:
            with index.filling():
                _drain(index, progress)

    def sync_latest(self, workspace: Workspace, wait: bool, records: Sequence[str] = ()) -> None:
        """Return when these records, or else those just saved, are up to date. A long import is not waited for."""
        bank = self.bank(workspace, wait)
        index = Index(workspace, bank, self.accounts, self.body_of)
        index.ensure()
        scale_of(bank.endpoint, self.folder, self.timeout)
        for some in chunks(records):
            while index.outbox.newest(1, among=some):
                index.advance(among=some)
        if index.outbox.backlog().waiting <= _SHORT_WAIT:
            _drain(index)
        elif not records:
            index.advance()

    def forget(self, workspace: Workspace, wait: bool) -> None:
        """Empty the bank and queue every record again."""
        bank = self.bank(workspace, wait)
        Index(workspace, bank, self.accounts, self.body_of).rebuild()
        scale_of(bank.endpoint, self.folder, self.timeout, afresh=True)

    def recall(self, workspace: Workspace, kind: str | None, subjects: Sequence[str], wait: bool) -> Recall:
        """Among one kind's subjects, or with no kind among all accounts and full texts.

        What a long import has yet to index is left out, and the gap says so.
        """
        bank = self.bank(workspace, wait)
        index = Index(workspace, bank, self.accounts, self.body_of)
        try:
            return self._recall(index, bank, kind, subjects, wait)
        except Missing:
            index.ensure()
            return self._recall(index, bank, kind, subjects, wait)

    def search(self, workspace: Workspace, kind: str, query: str, wait: bool) -> dict[str, Likeness]:
        """Among one kind's passages, by record id. It follows a recall, which has brought the bank up to date."""
        bank = self.bank(workspace, wait)
        scale = scale_of(bank.endpoint, self.folder, self.timeout)
        [hits] = bank.search([query], [f"kind:{kind}", PASSAGES])
        if hits.cut_short:
            raise MemoryUnavailable(CUT_SHORT)
        found = hits.documents.items()
        return {record_of(id): replace(hit, meaning=scale.standard(hit.meaning)) for id, hit in found}

    def reflect(self, workspace: Workspace, question: str, kinds: Sequence[str], wait: bool) -> tuple[str, list[str]]:
        text, documents = self.bank(workspace, wait).reflect(question, [f"kind:{kind}" for kind in kinds])
        return text, list(set(map(record_of, documents)))

    def _recall(self, index: Index, bank: Bank, kind: str | None, subjects: Sequence[str], wait: bool) -> Recall:
        if not index.is_ours:
            index.ensure()
        _catch_up(index, kind, wait)
        unindexed = {its: count for its, count in index.outbox.missing().items() if kind in (None, its)}
        scale = scale_of(bank.endpoint, self.folder, self.timeout)
        scores: list[dict[str, float]] = [{} for _ in subjects]
        cut_short = False
        for tags in [subject_tags(kind)] if kind else [[ACCOUNT], [PASSAGES]]:
            for best, hits in zip(scores, bank.search(subjects, tags), strict=True):
                cut_short |= hits.cut_short
                for id, cosine in hits.cosines.items():
                    best[record_of(id)] = max(scale.standard(cosine), best.get(record_of(id), 0))
        return Recall(scores, unindexed, cut_short)

    def bank(self, workspace: Workspace, wait: bool) -> Bank:
        return Bank(self.server.endpoint(wait), workspace.bank, self.timeout)

    def other_copies(self, workspace: Workspace, wait: bool) -> list[Bank]:
        """The banks of the installation that this workspace was restored from, and of those restored from it."""
        return self.bank(workspace, wait).others(workspace.id)


def _catch_up(index: Index, kind: str | None, wait: bool) -> None:
    """Before a question, index as much as is worth its wait."""
    if not (waiting := index.outbox.backlog().waiting):
        return
    attended = index.is_being_filled
    if wait and (waiting <= _SHORT_WAIT or not attended):
        _drain(index)
    elif waiting <= _SHORT_WAIT:
        index.advance(_SHORT_WAIT)
    elif kind and (wanted := index.outbox.missing().get(kind, 0)) <= _SHORT_WAIT:  # the long import is of another kind
        if wanted:
            index.advance(_SHORT_WAIT, kind)
    elif not attended:
        index.advance(_JUST_SAVED)


def _drain(index: Index, progress: Progress | None = None) -> None:
    waiting = index.outbox.backlog().waiting
    while waiting:
        if progress:
            progress(waiting)
        if waiting := index.advance():
            time.sleep(_BETWEEN_BATCHES)
