"""The first read as claims: the symptom, the trigger and the lines that matter."""

from collections.abc import Iterator

from core.desks.incident.reading.alerts import has_logs
from core.desks.incident.rules.first_read import Clue, FirstRead, diagnosis_of
from core.desks.incident.rules.symptoms import symptom
from core.evidence.findings import Finding, Source, quoted, working
from core.evidence.report import Basis
from core.evidence.wording import capital, shorten

READ, DO, AVOID, ONLY_IF, ASK = "First read", "Do", "Do not", "Only if", "Whom to ask"
PAST, LINES, MODEL = "Past incidents, as hypotheses", "The lines that matter", "The model's blind read"
TOLD = "What the postmortem says"
_QUOTED, _QUOTE_LENGTH = 12, 300  # lines, and characters of each


def symptom_words(read: FirstRead) -> str:
    return ", ".join(symptom(name).title for name in read.symptoms)


def source_of(clue: Clue) -> Source:
    return quoted(clue.text, clue.where)


def read_findings(read: FirstRead, repeated: Clue | None) -> Iterator[Finding]:
    """`repeated` is the line by which a past incident was recognised."""
    alert = read.alert
    title = source_of(read.clues[0]) if read.clues else quoted(alert.title, "the alert")
    if read.symptoms:
        shown = [source_of(clue) for clue in read.clues if set(clue.symptoms) & set(read.symptoms)][:3] or [title]
        text = f"Symptom: {symptom_words(read)}{f', at {alert.service}' if alert.service else ''}."
        yield Finding("symptom", text, Basis.COMPUTED, shown, READ)
    if clue := read.trigger:
        sources = [source_of(clue), *(quoted(frame.text, _place(frame.number, clue)) for frame in clue.frames[:2])]
        yield Finding("trigger", f"Trigger: {diagnosis_of(clue)}.", Basis.COMPUTED, sources, READ, "flag")
        yield Finding("usual_causes", f"It usually comes of {clue.family.causes}.", Basis.COMPUTED, sources[:1], READ)
    elif repeated:
        text = f"The trigger is known from a past incident, by this line: “{repeated.message}”."
        yield Finding("trigger_repeated", text, Basis.COMPUTED, [source_of(repeated)], READ)
    else:
        causes = f" The usual causes are {symptom(read.symptoms[0]).causes}." if read.symptoms else ""
        text = f"No line shows a trigger of a known kind, so on its own the alert leaves it unconfirmed.{causes}"
        yield Finding("trigger_unconfirmed", text, Basis.COMPUTED, [title], READ, "caution")
    others = {c.trigger: c for c in reversed(read.triggers) if not read.trigger or c.trigger != read.trigger.trigger}
    for other in sorted(others.values(), key=lambda clue: -clue.weight)[:3]:
        code = "recent_change" if other.trigger == "change" else "also_seen"
        yield Finding(code, f"Also seen: {diagnosis_of(other)}.", Basis.COMPUTED, [source_of(other)], READ)
    yield from _about_the_payload(read, title, bool(repeated))


def _about_the_payload(read: FirstRead, title: Source, repeated: bool) -> Iterator[Finding]:
    alert = read.alert
    if needs_logs(read) and not repeated:
        lacks = "This alert came with no logs" if alert.vendor else "This is little to go on"
        text = f"{lacks}. Add the service's logs from just before it fired, and triage it again."
        yield Finding("logs_needed", text, Basis.COMPUTED, [title], READ, "caution")
    if alert.truncated:
        text = f"{alert.vendor} left out {alert.truncated:,} more of this group's alerts, so they were not read."
        yield Finding(
            "truncated", text, Basis.COMPUTED, [working(f"truncatedAlerts: {alert.truncated}")], READ, "caution"
        )
    if alert.alerts > 1 or alert.resolved:
        group = f"This is a group of {alert.alerts} alerts from {alert.vendor}. " if alert.alerts > 1 else ""
        state = (
            "It has resolved, so the plan is for next time." if alert.resolved else "Those that still fire were read."
        )
        yield Finding("resolved" if alert.resolved else "grouped", group + state, Basis.COMPUTED, [title], READ)


def needs_logs(read: FirstRead) -> bool:
    return not has_logs(read.alert) and (bool(read.alert.vendor) or not (read.trigger or read.unexplained))


def _place(number: int, clue: Clue) -> str:
    return f"line {number}" if number and clue.where.startswith("line") else clue.where


def key_clues(read: FirstRead) -> list[Clue]:
    """Each kind of thing that was seen gets a line before any kind gets a second."""
    hurting = sorted((clue for clue in read.clues if clue.only_symptom), key=lambda clue: -clue.count)
    firsts = {(clue.trigger, clue.symptoms): clue for clue in reversed([*read.triggers, *hurting])}
    ranked = [
        *read.triggers[:1],
        *reversed(firsts.values()),
        *read.unexplained[:3],
        *read.triggers,
        *hurting,
        *read.unexplained,
    ]
    return list(dict.fromkeys(ranked))[:_QUOTED]


def key_lines(read: FirstRead) -> Iterator[Finding]:
    for clue in key_clues(read):
        role = clue.family.title if clue.trigger else "symptom" if clue.symptoms else "error"
        times = f", {clue.count:,} times" if clue.count > 1 else ""
        yield Finding(
            "key_line",
            f"{capital(role)}{times}: {shorten(clue.text, _QUOTE_LENGTH)}",
            Basis.INPUT,
            [source_of(clue)],
            LINES,
        )
        for frame in clue.frames[:1]:
            text = f"Its innermost application frame: {frame.text}"
            yield Finding(
                "application_frame", text, Basis.INPUT, [quoted(frame.text, _place(frame.number, clue))], LINES
            )
    alert = read.alert
    if alert.read > len(alert.lines) + _QUOTED:
        left = f" {alert.left_out:,} lines of the least telling kinds were left out." if alert.left_out else ""
        text = f"{alert.read:,} lines were folded into {len(alert.lines):,} kinds.{left}"
        how = "Lines fold together when they differ only in numbers and ids. Status and exit codes keep them apart."
        yield Finding("folded", text, Basis.COMPUTED, [working(how)], LINES)
