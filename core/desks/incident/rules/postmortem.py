"""A postmortem in the ledger: the names that find it, and a signature that follows every change to it."""

from typing import Self

from core.desks.incident.reading import terms
from core.desks.incident.records import NO_CAUSE, Quote, Story
from core.desks.incident.rules.signature import signed
from core.evidence.redaction import redact
from core.intake.tracebacks import exception_in


class Postmortem(Story):
    def labels(self) -> set[str]:
        labels = {f"service:{self.service.casefold()}"}
        if self.report:
            labels |= {f"report:{self.report}", f"triaged:{self.date}"}
        return labels if self.cause else labels | {NO_CAUSE}

    def entities(self) -> dict[str, str]:
        names = dict.fromkeys(terms.components(f"{self.title}. {self.cause}"), "COMPONENT")
        names |= dict.fromkeys(filter(None, map(exception_in, self.logs)), "ERROR")
        return names | ({self.service: "SERVICE"} if self.service else {})

    def imported_over(self, stored: Self) -> Self:
        """After a correction, or an import merged with one, what was worked out from the old parts no longer holds."""
        told = {part: tuple(map(redact, getattr(self, part))) for part in ("symptoms", "logs", "stated_signature")}
        changed = {part for part in type(self).model_fields if getattr(self, part) != getattr(stored, part)}
        stale = (part for part in changed & self.quotes.keys() if self.quotes[part] == stored.quotes.get(part))
        update: dict[str, object] = {
            "cause": redact(self.cause),
            "quotes": self.quotes | dict.fromkeys(stale, (Quote(text="", where="corrected"),)),
            "read_by_model": tuple(part for part in self.read_by_model if part not in changed),
            "to_check": tuple(part for part in self.to_check if part not in changed),
        }
        if "text" in changed:
            update |= self._read_again(stored, changed)
        return signed(self.model_copy(update=told | update))

    def _read_again(self, stored: Self, changed: set[str]) -> dict[str, object]:
        """The file has changed, or an earlier release read it. What people said of it outlives that."""
        said = [action for action in stored.actions if action.status == "confirmed"]
        known = {words for action in said for words in (action.text.casefold(), action.quote) if words}
        new = [action for action in self.actions if not known & {action.text.casefold(), action.quote}]
        corrected = {
            part for part, quotes in stored.quotes.items() if quotes and quotes[0].where.startswith("corrected")
        }
        settled = (set(self.to_check) if stored.checked else corrected) - changed
        read_anew = self.quotes.keys() - set(stored.read_by_model)  # for these, this reading says what is sure
        return {
            "actions": (*said, *new),
            "quotes": self.quotes,
            "to_check": tuple(
                part
                for part in dict.fromkeys([*self.to_check, *sorted(set(stored.to_check) - changed - read_anew)])
                if part not in settled
            ),
            "checked": False,
            "model_has_read": False,
        }
