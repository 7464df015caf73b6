"""Keeps a workspace's bank equal to its ledger, by working through the outbox."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import accumulate

from core.errors import MemoryUnavailable
from core.evidence.records import Body
from core.ledger.database import Busy
from core.ledger.outbox import Entry, Outbox
from core.ledger.workspaces import Workspace
from core.memory.banks import Bank, Document
from core.memory.worker import Missing, Refused

BATCH = 20  # records; a question that needs the index waits for one batch at most, about two seconds
ACCOUNT, PASSAGES = "part:account", "part:passages"
_LAYOUT = 2  # of a bank's documents. A bank that was filled under another is filled again
_BATCH_CHARACTERS = 40_000  # long records go in smaller batches
_LONGEST_PASSAGES = 200_000  # characters, about 70 pages; more would crowd every other record out of a search
_TWO_SERVERS = "Another Hindsight is being filled from this ledger. Give all who share the ledger the same Hindsight."
BodyOf = Callable[[str], type[Body]]

Progress = Callable[[int], None]  # is told how many records still wait


def subject_tags(kind: str) -> list[str]:
    return [f"kind:{kind}", "part:subject"]


class Index:
    def __init__(self, workspace: Workspace, bank: Bank, accounts: bool = True, body_of: BodyOf | None = None) -> None:
        self._body_of = body_of
        self._identity = f"{bank.endpoint.identity} layout {_LAYOUT}"
        self.outbox = Outbox(workspace)
        self._bank = bank
        self._accounts = accounts
        self._database = workspace.database

    @property
    def is_ours(self) -> bool:
        """Whether this is the Hindsight that the outbox has been filling."""
        return self.outbox.indexed_in() == self._identity

    def ensure(self) -> None:
        """A bank that is new, lost or on another server is filled again from the ledger."""
        if not (self.is_ours and self._bank.exists()):
            with self._turn():
                if not (self.is_ours and self._bank.exists()):
                    self._start_over()

    def rebuild(self) -> None:
        with self._turn():
            self._start_over()

    def advance(self, limit: int = BATCH, kind: str | None = None, among: Sequence[str] = ()) -> int:
        """Send one batch. Returns how many records still wait."""
        with self._turn():
            filled = self.outbox.indexed_in()
            if filled not in (None, self._identity):  # what was sent here would never reach that one
                raise MemoryUnavailable(_TWO_SERVERS)
            # Retaining would make a lost bank again, empty, and hide that it was lost.
            if not (filled and self._bank.exists()):
                self._start_over()
            entries = self.outbox.newest(limit, kind, among)
            sizes = accumulate(sum(len(one.text) for one in self._documents(entry)) for entry in entries)
            self._send(entries[: max(1, sum(size <= _BATCH_CHARACTERS for size in sizes))])
        return self.outbox.backlog().waiting

    @contextmanager
    def filling(self) -> Iterator[None]:
        """Tells questions that the outbox is being worked through, so that they need not do it."""
        with ExitStack() as held:
            with suppress(Busy):  # another says so already
                held.enter_context(self._database.turn(f"fill {self._bank.id}", 0.2))
            yield

    @property
    def is_being_filled(self) -> bool:
        try:
            with self._database.turn(f"fill {self._bank.id}", 0.05):  # another question may be looking too
                return False
        except Busy:
            return True

    def _start_over(self) -> None:
        # In this order, a crash at any point leaves a state that starts over again.
        self.outbox.start_over(None)
        self._bank.delete()
        self._bank.create()
        self.outbox.start_over(self._identity)

    def _send(self, entries: Sequence[Entry]) -> None:
        documents = [document for entry in entries for document in self._documents(entry)]
        withdrawn = [entry.record_id for entry in entries if not entry.counts]
        try:
            self._bank.write(
                documents, [f"{id}-{part}" for id in withdrawn for part in ("subject", "account", "passages")]
            )
        except Refused as refusal:  # one record that Hindsight will not take must not hold up the rest
            if len(entries) == 1:
                self.outbox.refused(entries[0], str(refusal))
            else:
                for entry in entries:
                    self._send([entry])
        except Missing:
            self._start_over()
        else:
            self.outbox.done(entries)

    def _documents(self, entry: Entry) -> Iterator[Document]:
        if not entry.counts:
            return
        id, tag = entry.record_id, f"kind:{entry.kind}"
        if self._accounts:
            yield Document(f"{id}-account", entry.account, [tag, ACCOUNT], entry.happened_at)
        if entry.subject:
            # Undated, because Hindsight embeds "(happened in March 2021)" along with a dated text.
            yield Document(f"{id}-subject", entry.subject, subject_tags(entry.kind))
        if self._body_of and (kind := self._body_of(entry.kind)).passages is not Body.passages:
            body = kind.model_validate(entry.body)
            text = body.passages()[:_LONGEST_PASSAGES]
            yield Document(f"{id}-passages", text, [tag, PASSAGES], None, body.entities())

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """One sender at a time, or an older revision could arrive after a newer one."""
        try:
            with self._database.turn(f"index {self._bank.id}", self._bank.timeout):
                yield
        except Busy:
            raise MemoryUnavailable("Memory is busy indexing. Ask again in a moment.") from None
