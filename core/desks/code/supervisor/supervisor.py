"""The loop: run the service, and after each crash restart it, repair it, or stop for a person."""

import os
import socket
import time
from collections.abc import Callable
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel

from core.desks.code.records import PATCH_WORDS, Crash, Patch, PatchState, Service, ServiceState
from core.desks.code.supervisor import mends, processes
from core.desks.code.supervisor.applier import Applier
from core.desks.code.supervisor.candidates import Mender
from core.desks.code.supervisor.capture import CrashCapture, capture, hooked
from core.desks.code.supervisor.checker import Checker, Result
from core.desks.code.supervisor.job import LONGEST_PAUSE, MAX_REPAIRS, WINDOW, Job, fingerprint
from core.desks.code.supervisor.journal import Journal, Repair
from core.desks.code.supervisor.project import Refusal
from core.desks.code.supervisor.store import Store
from core.desks.code.supervisor.survived import Watch
from core.errors import BadInput, with_hints
from core.evidence.fixes import Fix
from core.evidence.redaction import redact
from core.evidence.wording import counted
from core.llm.model import Model

Ending = Literal["finished", "healed", "proposed", "refused", "rolled_back", "gave_up", "interrupted"]
PASSING = {"signal": "A signal", "memory": "Running out of memory", "dependency": "A dependency that is down"}
_GLANCE = 0.2  # seconds between looks at what a service has survived
_LAST_BREATH = 1  # seconds; a traceback is the service's last if it ends this soon after

_Fault = tuple[str, str, str]


def _fault(one: Crash | Fix) -> _Fault:
    """With no line, which a patch moves."""
    return one.exception, one.path, one.function


class _Unhealthy(NamedTuple):
    why: str
    was_running: bool


class Outcome(BaseModel):
    """How supervising a job ended, and what happened on the way."""

    service: str
    ending: Ending = "finished"
    reason: str = ""
    runs: int = 0
    crashes: list[Crash] = []
    patches: list[Patch] = []
    reproducer: Path | None = None

    @property
    def succeeded(self) -> bool:
        return self.ending in ("finished", "healed")


class Supervisor:
    def __init__(
        self,
        job: Job,
        home: Path,
        store: Store,
        elsewhere: Callable[[str], Store],
        model: Model | None,
        say: Callable[[str], None],
        id: str = "",
    ) -> None:
        """`elsewhere` opens another workspace, for a repair that was begun there."""
        self.job = job
        self.id = id or job.id
        self.store = store
        self.elsewhere = elsewhere
        self.say = say
        self.journal = Journal(home / "heal" / fingerprint(job.folder) / job.id)
        self.checker = Checker(job, self.journal.folder / "scratch", home)
        self.applier = Applier(job.folder, job.environment, self.journal, store)
        self.mender = Mender(job, store, self.checker, model, say, self._keep_on_record)
        self.outcome = Outcome(service=job.title)
        self._survived: set[_Fault] = set()
        self._crashed_after = 0.0  # seconds into the latest run that crashed

    def run(self) -> Outcome:
        if not self.journal.take():
            raise BadInput(f"Another supervisor is already running {self.job.title} in this folder.")
        try:
            self._recover()
            ending, reason = self._loop()
        except KeyboardInterrupt:
            ending, reason = "interrupted", "The supervisor was told to stop."
            if self._is_on_trial:
                reason += " A patch is in place and on trial: the next start finishes or undoes it."
        finally:
            self.journal.release()
        self.outcome.ending, self.outcome.reason = ending, with_hints(reason, mends.COMMAND_LINE)
        stopped: ServiceState = "stopped" if ending == "interrupted" and not self._is_on_trial else "needs_person"
        self._state("finished" if self.outcome.succeeded else stopped, reason)
        return self.outcome

    @property
    def _is_on_trial(self) -> bool:
        return self.journal.entries.repair is not None

    def _recover(self) -> None:
        """Also for the project's other commands whose supervisor is gone: their patches are in the same files."""
        self.checker.clear()
        if self.journal.entries.process:
            processes.end_orphan(*self.journal.entries.process)
        self._settle(self.journal, may_go_on=self.job.apply)
        for folder in self.journal.folder.parent.iterdir():
            if folder != self.journal.folder and folder.is_dir() and (other := Journal(folder)).take():
                try:
                    self._settle(other, may_go_on=False)
                finally:
                    other.release()

    def _settle(self, journal: Journal, may_go_on: bool) -> None:
        if repair := journal.entries.repair:
            is_ours = repair.workspace == self.store.workspace.name
            store = self.store if is_ours else self.elsewhere(repair.workspace)
            self.say(f"An earlier supervisor was stopped while repairing {repair.patch.path}.")
            applier = Applier(self.job.folder, self.job.environment, journal, store)
            self._noted(applier.recover(may_go_on and is_ours))

    def _loop(self) -> tuple[Ending, str]:
        while end := self._run_once():
            if isinstance(end, _Unhealthy):
                is_a_survivor = self._fault_on_trial() in self._survived
                ended = self._undo("rolled_back", end.why)
                if not (is_a_survivor and end.was_running):
                    return ended
                self.say("It was serving before the patch, so it is started again without it.")
            elif isinstance(end, CrashCapture) and (ended_so := self._after_a_crash(end)):
                return ended_so
        if held := [patch for patch in self.outcome.patches if patch.state == "held"]:
            return "healed", f"It ended with status 0. Its patch held, and is now the precedent {held[-1].fix}."
        survived = f" It survived {counted(len(self._survived), 'exception')}." if self._survived else ""
        return "finished", f"It ended with status 0.{survived}"

    def _after_a_crash(self, captured: CrashCapture) -> tuple[Ending, str] | None:
        crash = captured.crash
        self.say(f"{self.job.title} crashed. {crash.headline}")
        if crash.cause in PASSING and self._restart():
            return None
        if self._is_on_trial and crash.cause == "dependency":
            return self._undo("undone", "A dependency stayed down, so the patch could not be judged.")
        if self._is_on_trial:
            return self._undo("rolled_back", f"The service crashed again with it. {crash.headline}.")
        if crash.cause in PASSING:
            spent = f"its {self.job.restarts} restarts in {WINDOW // 60} minutes are used up"
            why = spent if self.job.restarts else mends.NOT_RESTARTED
            return "gave_up", f"{crash.headline}. {PASSING[crash.cause]} is never patched, and {why}."
        if crash.cause == "exit":
            return "refused", f"{crash.message}, and with no Python traceback. Nothing was changed."
        return self._repair(captured)

    def _run_once(self) -> CrashCapture | Repair | _Unhealthy | None:
        """The crash that ended it, a repair that it was stopped for, a patch's failure, or nothing if it ended well."""
        job, note = self.job, self.journal.folder / "crash.json"
        started = time.monotonic()
        with closing(Watch(job, note)) as watch:
            with processes.Group(job.command, job.folder, hooked(job, note), job.output, not job.quiet) as service:
                self.journal.write(process=(service.pid, processes.born(service.pid)))
                self.outcome.runs += 1
                self._state("on_trial" if self._is_on_trial else "running")
                waiting: list[CrashCapture] = []
                if stopped_for := self._follow(service, watch, waiting):
                    return stopped_for
            if status := service.wait():
                self._crashed_after = time.monotonic() - started
                captured = capture(job, status, service.printed, note)
                self.outcome.crashes.append(captured.crash)
                if self._is_on_trial and captured.crash.cause not in PASSING:  # first, so that no kill can lose it
                    self.applier.condemn(f"The service crashed again with it. {captured.crash.headline}.")
                self.store.write(captured.crash)
                return captured
            if self._is_on_trial and (failed := self._judge(service, watch, waiting, "ended with status 0")):
                return failed
            for captured in (*waiting, *watch.new(service)):
                self._survive(captured, may_apply=False)  # its work is done, and is not done again
        return None

    def _follow(
        self, service: processes.Group, watch: Watch, waiting: list[CrashCapture]
    ) -> Repair | _Unhealthy | None:
        """Until it ends or must be stopped. What it survives while a patch is on trial waits for the verdict."""
        trial = self.job.trial(repair.crashed_after if (repair := self.journal.entries.repair) else 0)
        trial_ends = time.monotonic() + trial
        while service.wait(_GLANCE) is None:
            waiting += (fresh := watch.new(service))
            if fresh and service.wait(_LAST_BREATH) is not None:
                break
            if self._is_on_trial and (self._recurrence(waiting) or time.monotonic() >= trial_ends):
                if failed := self._judge(service, watch, waiting, f"stayed up for {round(trial, 2):g} s"):
                    return failed
                self._state("running")
            while waiting and not self._is_on_trial:
                repair = self._survive(waiting.pop(0), self.job.apply)
                if repair and service.wait(0) is not None:
                    self._keep_on_record(repair.patch)
                elif repair and self._apply(repair).state == "on_trial":
                    return repair
        return None

    def _judge(
        self, service: processes.Group, watch: Watch, waiting: list[CrashCapture], how: str
    ) -> _Unhealthy | None:
        """A patch holds only if its exception stayed away, also during the health check."""
        why = "" if self._recurrence(waiting) else self._ill_health()
        waiting += watch.new(service)
        if crash := self._recurrence(waiting):
            why = f"The exception came again with it. {crash.headline}."
        elif status := service.wait(0):
            why = f"The service ended with status {status} with it."
        if why:
            self.applier.condemn(why)
            return _Unhealthy(why, service.wait(0) is None)
        self._survived.discard(self._fault_on_trial())
        checked = ", and passed its health check" if self.job.health else ""
        self._noted(self.applier.hold(f"The service {how} with it{checked}."))
        return None

    def _ill_health(self) -> str:
        job = self.job
        if not job.health.strip():
            return ""
        with processes.Group(["/bin/sh", "-c", job.health], job.folder, job.environment, None, shown=False) as check:
            status = check.wait(job.check_timeout)
        last_line = Result(status, job.without_secrets(check.printed)).last_line
        how = "ran out of time" if status is None else "failed"
        return "" if status == 0 else f"The health check {how} with it, and its last line is: {last_line}"

    def _fault_on_trial(self) -> _Fault:
        assert self.journal.entries.repair
        return _fault(self.journal.entries.repair.fix)

    def _recurrence(self, survived: list[CrashCapture]) -> Crash | None:
        return next((one.crash for one in survived if _fault(one.crash) == self._fault_on_trial()), None)

    def _survive(self, captured: CrashCapture, may_apply: bool) -> Repair | None:
        """Records it once. The service goes on running while a patch is looked for."""
        crash = captured.crash
        if _fault(crash) in self._survived:
            return None
        self._survived.add(_fault(crash))
        self.outcome.crashes.append(crash)
        self.store.write(crash)
        self.say(crash.account())
        if crash.cause != "bug":
            return None
        repair = self._mended(captured)
        if not isinstance(repair, Repair):
            self.say(repair[1])
        elif may_apply:
            return repair
        else:
            self._keep_on_record(repair.patch)
            self.say(repair.patch.diff)
        return None

    def _restart(self) -> bool:
        used = len(self.journal.spent("restarts"))
        if used >= self.job.restarts:
            return False
        self.journal.spend("restarts")
        pause = min(self.job.pause * 2 ** min(used, 20), max(LONGEST_PAUSE, self.job.pause))
        self.say(f"Restart {used + 1} of {self.job.restarts}, in {pause:g} s.")
        time.sleep(pause)
        return True

    def _undo(self, state: PatchState, why: str) -> tuple[Ending, str]:
        patch = self._noted(self.applier.undo(state, why))
        return "rolled_back", f"The patch to {patch.path} is not precedent: {PATCH_WORDS[patch.state]}. {patch.note}"

    def _mended(self, captured: CrashCapture) -> Repair | tuple[Ending, str]:
        crash = captured.crash
        if crash.reproducer:
            self.outcome.reproducer = self.journal.folder / "reproduce.py"
            self.outcome.reproducer.write_text(crash.reproducer, "utf-8")
        if self.job.apply and len(self.journal.spent("repairs")) >= MAX_REPAIRS:
            return "gave_up", f"{crash.headline}. It has had {MAX_REPAIRS} patches in {WINDOW // 60} minutes already."
        try:
            return self.mender.mend(captured)
        except Refusal as refusal:
            return "refused", f"{crash.headline}. {refusal} Nothing was changed."

    def _repair(self, captured: CrashCapture) -> tuple[Ending, str] | None:
        repair = self._mended(captured)
        if not isinstance(repair, Repair):
            return repair
        proposed = f"A checked patch to {captured.crash.path} is proposed."
        if not self.job.apply:
            self._keep_on_record(repair.patch)
            return "proposed", f"{proposed} {mends.NOT_APPLIED}"
        patch = self._apply(repair.model_copy(update={"crashed_after": self._crashed_after}))
        return None if self._is_on_trial else ("proposed", f"{proposed} {patch.note}")

    def _apply(self, repair: Repair) -> Patch:
        self.journal.spend("repairs")
        return self._noted(self.applier.apply(repair))

    def _keep_on_record(self, patch: Patch) -> None:
        self.store.write(patch)
        self._noted(patch)

    def _noted(self, patch: Patch) -> Patch:
        self.outcome.patches = [*(other for other in self.outcome.patches if other.id != patch.id), patch]
        self.say(f"Patch to {patch.path}: {PATCH_WORDS[patch.state]}. {patch.note}")
        return patch

    def _state(self, state: ServiceState, note: str = "") -> None:
        job = self.job
        service = Service(
            id=self.id,
            name=job.title,
            folder=str(job.folder),
            command=job.shown_command,
            check=redact(job.check),
            applies=job.apply,
            pipeline=job.pipeline,
            state=state,
            note=note,
            at=datetime.now(UTC),
            host=socket.gethostname(),
            pid=os.getpid(),
            born=processes.born(os.getpid()),
        )
        self.store.write(service)
