"""The one replay engine: each past case is answered in three lanes, and only then becomes known."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime
from typing import Any

from core.engine.answers import answer, lane
from core.engine.callers import Caller
from core.engine.configuration import thresholds
from core.engine.contract import load_desk
from core.engine.grades import GRADE, ModelRuns
from core.engine.kinds import is_book
from core.engine.saved_replays import history_version, save
from core.engine.snapshots import DatedRecord, became_known, kinds_read_by, learn, scratch
from core.engine.trials import Measure, Trial, drawn_on
from core.errors import BadInput, MemoryUnavailable
from core.evidence import clock
from core.evidence.proof import ENOUGH_CASES, Lane, Proof, Replayed, gain, measured
from core.evidence.records import Record, Standing
from core.evidence.report import Report, Work
from core.ledger.books import Books
from core.ledger.records import Records
from core.ledger.workspaces import Workspace
from core.memory.history import History
from core.memory.status import Endpoint, Status

LATEST_CASES = 500
MODEL_CASES = 10  # each costs three calls a run, and a free key allows few

Progress = Callable[[int, int], None]  # is told how many cases are done, and of how many


def replay(
    caller: Caller, desk: str, cases: int = LATEST_CASES, runs: int = 0, progress: Progress | None = None
) -> Proof:
    """Replay the latest `cases`, and save what was found. With `runs`, the model answers the last ten that often."""
    plan = load_desk(desk).replay
    caller.require("analyst", desk)
    if plan is None or cases < 1 or runs < 0:
        raise BadInput("A replay takes a desk that has one, at least one case, and no fewer than 0 runs.")
    workspace = caller.existing_workspace()
    version = history_version(workspace, desk) if workspace else ""
    history = History(workspace, caller.services.memory, caller.waits)
    every = sorted(plan.trials(history, Books(workspace)), key=lambda trial: trial.day)
    trials, repeated = every[-cases:], ModelRuns(caller, runs)
    done: list[Replayed] = []
    work = {"on": Work(), "ledger": Work(), "off": Work()}
    incomplete = 0
    notes = [f"These are the latest {cases:,} of {len(every):,} cases."] if len(every) > cases else []
    if workspace and trials:
        timeline = _Timeline(_read_by(desk, workspace), trials)
        if timeline.undated:
            notes.append(f"Outcomes with no date, which no case was told of: {timeline.undated:,}.")
        alone = workspace.database.turn(f"the replay of {desk} in {workspace.name}", 0)
        with alone, scratch(replace(caller, waits=True), desk) as past:
            bare = without_hindsight(past)
            for place, trial in enumerate(trials):
                learn(past, timeline.before(trial))
                with clock.as_of(trial.day):
                    on, off = (_answer(past, desk, trial, memory) for memory in (True, False))
                    ledger = _answer(bare, desk, trial, memory=True)
                    done.append(_scored(trial, on, off, ledger, plan.measures))
                    if runs and len(trials) - place <= MODEL_CASES and not trial.judge:
                        on, off = repeated.run(past, trial, on, off, done[-1])
                _add_up(work, on=on, off=off, ledger=ledger)
                if on.memory.state == "unavailable":
                    incomplete += 1
                    notes.append(f"Memory on was not whole. {on.memory.note}")
                if progress:
                    progress(place + 1, len(trials))
    graded = any(GRADE.name in case.on.scores for case in done)
    measures = [*plan.measures, GRADE] if graded else plan.measures
    # Neither a model's grade, which varies by itself, nor listing a near case is a leak.
    steady = [m.name for m in plan.measures if not m.retrieval]
    proof = Proof(
        desk=desk,
        synthetic=bool(workspace and workspace.is_invented),
        method=plan.method,
        measures=[measured(m.name, m.title, m.better, m.share, m.retrieval, done) for m in measures],
        cases=[case.model_copy(update={"worse": _worse(case.on, case.off, measures)}) for case in done],
        leaks=[case.key for case in done if case.leaks(steady)],
        work=work,
        model=repeated.tally if runs else None,
        notes=[*_too_few(done), *dict.fromkeys(notes)],
        hindsight_job=plan.hindsight_job,
        incomplete=incomplete,
        replayed_at=datetime.now(UTC),
        author=caller.actor,
    )
    if done:
        save(caller, proof, version)
    return proof


def from_the_ledger(caller: Caller, desk: str, since: date) -> list[tuple[Trial, Report]]:
    """The past cases from that day on, each answered with what was known on its day, and without Hindsight."""
    caller.require("analyst", desk)
    plan, workspace = load_desk(desk).replay, caller.required_workspace()
    every = plan.trials(History(workspace, caller.services.memory, caller.waits), Books(workspace)) if plan else ()
    trials = sorted((one for one in every if since <= one.day <= clock.today()), key=lambda trial: trial.day)
    if not trials:
        return []
    timeline, answered = _Timeline(_read_by(desk, workspace), trials), []
    with scratch(caller, desk) as past:
        for trial in trials:
            learn(past, timeline.before(trial))
            with clock.backdated(trial.day):
                answered.append((trial, _answer(without_hindsight(past), desk, trial, memory=True)))
    return answered


def _read_by(desk: str, workspace: Workspace) -> list[Record[Any]]:
    return [record for kind in kinds_read_by(desk) for record in Records(workspace).find(kind)]


class _NoHindsight:
    """A server that is never there, so that a desk does all that it can with the ledger, fallbacks included."""

    def status(self) -> Status:
        return Status("stopped", "")

    def start(self, delay: float = 0) -> None:
        """There is nothing to start."""

    def endpoint(self, wait: bool) -> Endpoint:
        raise MemoryUnavailable("This answer is from the ledger alone.")

    def stop(self) -> bool:
        return False


def without_hindsight(caller: Caller) -> Caller:
    memory = replace(caller.services.memory, server=_NoHindsight())
    return replace(caller, services=replace(caller.services, memory=memory))


class _Timeline:
    """Hands out each record once it was known, and a case's own answer only after that case."""

    def __init__(self, records: Sequence[Record[Any]], trials: Sequence[Trial]) -> None:
        stages = [became_known(record) for record in records]
        self.undated = stages.count([])
        self._coming = deque(sorted((known for stage in stages for known in stage), key=lambda known: known.day))
        self._held: list[DatedRecord] = []
        self._place = -1
        self._answers = {(r.body.kind, r.key): place for place, trial in enumerate(trials) for r in trial.answers}

    def before(self, trial: Trial) -> list[Record[Any]]:
        """What became known since the trial before this one."""
        self._place += 1
        while self._coming and self._coming[0].day <= trial.day:
            self._held.append(self._coming.popleft())
        waiting, self._held, known = self._held, [], []
        for item in waiting:
            answers = self._answers.get((item.record.body.kind, item.record.key))
            # An outcome of the same day may have come later in the day, unless its own case was answered first.
            too_soon = item.day == trial.day and item.record.body.standing is Standing.OUTCOME
            if answers is not None:
                too_soon = answers >= self._place
            if too_soon:
                self._held.append(item)
            else:
                known.append(item.record)
        return known


def _answer(past: Caller, desk: str, trial: Trial, memory: bool) -> Report:
    if not trial.judge:
        return answer(past, trial.case, memory=memory, model=False, save=False)
    started, (history, _) = time.perf_counter(), lane(past, memory, save=False)
    report = trial.judge(thresholds(past, desk), history)
    report.work = Work(records_read=history.records_read if history else 0, seconds=time.perf_counter() - started)
    return report


def _scored(trial: Trial, on: Report, off: Report, ledger: Report, measures: Sequence[Measure]) -> Replayed:
    cited, without = ({ref for ref in drawn_on(report) if not is_book(ref.kind)} for report in (on, ledger))
    informed = cited or without or any(report.memory.precedents or report.beliefs for report in (on, ledger))
    lanes = [Lane(verdict=report.verdict, scores=dict(trial.score(report))) for report in (on, off, ledger)]
    return Replayed(
        key=trial.key, title=trial.title, day=trial.day, control=not informed, precedents=on.memory.precedents,
        on=lanes[0], off=lanes[1], ledger=lanes[2],
        worse_than_ledger=_worse(lanes[0], lanes[2], measures), found_by_hindsight=len(cited - without),
    )  # fmt: skip


def _worse(one: Lane, other: Lane, measures: Sequence[Measure]) -> list[str]:
    shared = (m for m in measures if m.name in one.scores and m.name in other.scores)
    return [m.name for m in shared if gain(one.scores[m.name], other.scores[m.name], m.better) < 0]


def _add_up(work: dict[str, Work], **reports: Report) -> None:
    for name, report in reports.items():
        work[name] = Work.model_validate(
            {field: round(sum_ + getattr(report.work, field), 3) for field, sum_ in work[name]}
        )


def _too_few(cases: Sequence[Replayed]) -> list[str]:
    informed = sum(not case.control for case in cases)
    if not cases:
        return ["There is no dated past case to replay at this desk. Import its history, or record what happened."]
    if informed < ENOUGH_CASES:
        return [
            f"Memory had something for {informed} of these cases. That is too few to tell: it takes {ENOUGH_CASES}."
        ]
    return []
