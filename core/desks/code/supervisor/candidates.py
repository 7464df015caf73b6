"""From a crash to a patch that has passed its checks in a copy, or to the reason why there is none."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from core.desks.code.patterns import Source
from core.desks.code.reading.secrets import masked
from core.desks.code.records import Patch
from core.desks.code.supervisor import excerpts, mends, model_patch, project
from core.desks.code.supervisor.capture import CrashCapture
from core.desks.code.supervisor.checker import CANNOT_RUN, Checker
from core.desks.code.supervisor.job import Job, fingerprint
from core.desks.code.supervisor.journal import Repair
from core.desks.code.supervisor.precedent import Precedent, search
from core.desks.code.supervisor.project import EditableFile, Refusal
from core.desks.code.supervisor.refusals import vet, vet_generated
from core.desks.code.supervisor.store import Store
from core.desks.code.supervisor.tracebacks import last_traceback
from core.evidence.clock import today
from core.evidence.fixes import Fix
from core.llm.model import Model

MAX_TRIES = 4  # patches checked for one crash


@dataclass(frozen=True)
class Candidate:
    precedent: Precedent
    text: str
    by: Literal["pattern", "model"]


@dataclass(frozen=True)
class Mender:
    job: Job
    store: Store
    checker: Checker
    model: Model | None
    say: Callable[[str], None]
    refused: Callable[[Patch], None]

    def mend(self, captured: CrashCapture) -> Repair:
        """Raises a Refusal that says what a person has to do."""
        with warnings.catch_warnings(action="ignore"):  # about the service's code, as it is parsed
            return self._mend(captured)

    def _mend(self, captured: CrashCapture) -> Repair:
        crash = captured.crash
        if not crash.path:
            raise Refusal("No line of the traceback is in this project, so there is nothing here to patch.")
        project.require_not_a_test(crash.path)
        file = project.read(self.job.folder, crash.path)
        source = Source(file.text, "python")
        precedents = self._precedents(captured, source)
        place = self._place(file, crash.line)
        failures = self.store.failures(place)
        if not (untried := [one for one in precedents if all(one.record.key != old.precedent for old in failures)]):
            raise Refusal(_failed_before(failures[0]))
        self.say(f"Precedent: {untried[0].record.key} ({untried[0].record.body.title}). Trying it in a copy.")
        self._require_failing(captured)
        reasons: list[str] = []
        for candidate in self._candidates(untried, captured, source, reasons):
            patch = self._patch(candidate, captured, file, place)
            try:
                if same := [old for old in failures if _edits(old) == _edits(patch)]:
                    raise Refusal(_failed_before(same[0]))
                self._require_passing(candidate, captured, file)
            except Refusal as refusal:
                self.refused(patch.model_copy(update={"state": "refused", "note": str(refusal)}))
                reasons.append(f"The patch from {patch.precedent} was refused. {refusal}")
            else:
                fix, patched = self._fix(candidate, captured, file), file.encoded(candidate.text)
                workspace = self.store.workspace.name
                return Repair(workspace=workspace, patch=patch, fix=fix, original=file.data, patched=patched)
        raise Refusal(" ".join(reasons))

    def _precedents(self, captured: CrashCapture, source: Source) -> list[Precedent]:
        found = search(self.store.history(), captured.crash, source)
        if found.precedents:
            return found.precedents
        if found.set_aside:
            raise Refusal(f"The fix {found.set_aside[0]} matches, but a manager has set its belief aside.")
        raise Refusal("No precedent: no verified fix matches this exception and this code.")

    def _place(self, file: EditableFile, line: int) -> str:
        first, last = excerpts.span_around(file.text, line)
        return fingerprint(self.job.folder, file.path, "".join(excerpts.lines_of(file.text)[first - 1 : last]).split())

    def _candidates(
        self, precedents: list[Precedent], captured: CrashCapture, source: Source, reasons: list[str]
    ) -> Iterator[Candidate]:
        texts: dict[str, Precedent] = {}
        for one in precedents:
            if text := one.pattern.repair(source, one.match):
                texts.setdefault(text, one)
        yield from (Candidate(one, text, "pattern") for text, one in list(texts.items())[:MAX_TRIES])
        best = precedents[0]
        if not texts:
            reasons.append(f"The repair in {best.record.key} does not carry over to this code by pattern.")
        if self.model:
            try:
                text = model_patch.adapt(self.model, best.record, captured.crash, source.text)
            except Refusal as refusal:
                reasons.append(str(refusal))
            else:
                if text not in texts:
                    yield Candidate(best, text, "model")

    def _require_failing(self, captured: CrashCapture) -> None:
        crash = captured.crash
        result = self.checker.check()
        if result.status is None:
            raise Refusal(f"The check did not end within {self.job.check_timeout:g} s. {mends.LONGER_CHECK}")
        if result.status in CANNOT_RUN:
            raise Refusal(f"The check could not be run in the copy: {result.last_line}")
        if result.status:
            return
        if not (self.job.reproduce and crash.reproducer):
            offer = mends.COUNT_REPRODUCER if crash.reproducer else ""
            advice = offer or "Add a test that fails on this crash."
            raise Refusal(f"The check passes without a patch, so it cannot show that one works. {advice}")
        result = self.checker.reproduce(captured.python, crash.reproducer)
        raised = last_traceback(result.printed) if result.status else None
        if raised is None or all(link.name != crash.exception.rpartition(".")[2] for link in raised.chain):
            raise Refusal("The check passes without a patch, and the reproducer does not crash as the service did.")

    def _require_passing(self, candidate: Candidate, captured: CrashCapture, file: EditableFile) -> None:
        vet(file.text, candidate.text, self.job.max_lines)
        if candidate.by == "model":
            vet_generated(file.text, candidate.text, candidate.precedent.record.body.after)
        patched = file.path, file.encoded(candidate.text)
        result = self.checker.check(patched)
        if result.status != 0:
            how = "ran out of time" if result.status is None else "still fails"
            raise Refusal(f"With it the check {how}, and its last line is: {result.last_line}")
        if self.job.reproduce and captured.crash.reproducer:
            result = self.checker.reproduce(captured.python, captured.crash.reproducer, patched)
            if result.status != 0:
                raise Refusal(f"With it the reproducer still fails: {result.last_line}")

    def _patch(self, candidate: Candidate, captured: CrashCapture, file: EditableFile, place: str) -> Patch:
        return Patch(
            id=f"patch-{fingerprint(captured.crash.id, candidate.text)}",
            service=self.job.title,
            crash=captured.crash.id,
            at=datetime.now(UTC),
            path=file.path,
            place=place,
            diff=excerpts.diff(file.path, *masked(file.text, candidate.text)),
            precedent=candidate.precedent.record.key,
            by=candidate.by,
            state="proposed",
            note="In a copy, the check failed without it and passed with it.",
        )

    def _fix(self, candidate: Candidate, captured: CrashCapture, file: EditableFile) -> Fix:
        crash, earlier = captured.crash, candidate.precedent.record.body
        before, after = masked(*excerpts.sides(file.text, candidate.text, crash.line))
        return Fix(
            title=f"Healed {crash.exception.rpartition('.')[2]} in {crash.function or crash.path}",
            before=before,
            after=after,
            lesson=earlier.lesson or f"The same mistake as: {earlier.title}",
            origin="supervisor",
            cwe=earlier.cwe,
            path=crash.path,
            service=crash.service,
            exception=crash.exception,
            message=crash.message,
            function=crash.function,
            crashed_on=today(),
            pipeline=self.job.pipeline,
        )


def _edits(patch: Patch) -> list[str]:
    return [line for line in patch.diff.splitlines() if line.startswith(("+", "-"))]


def _failed_before(patch: Patch) -> str:
    return (
        f"This fix was tried here on {patch.happened_at()}, and the service crashed again. "
        f"{mends.RETRACT_PATCH}. Its key is {patch.id}."
    )
