"""From the first read to the report: patterns, precedents, and the fixes that hold."""

from collections.abc import Sequence

from core.desks.code.case import CHECKED
from core.desks.code.details import CodeDetails, CodeFinding
from core.desks.code.rules.checks import FirstRead
from core.desks.code.rules.findings import listed, proposal_of, why_no_fix
from core.desks.code.rules.flaws import Flaw
from core.desks.code.rules.lessons import LEARNED
from core.desks.code.rules.patches import shown_diff
from core.desks.code.rules.report import (
    MOST_CLAIMS,
    SECTIONS,
    claims_of,
    doubts_of,
    summary_of,
    unchecked_files,
    verdict_of,
)
from core.desks.code.rules.weaknesses import rank
from core.desks.code.service.fix_trials import Search, edits_of, mend
from core.desks.code.service.gate import set_old_aside
from core.desks.code.service.precedents import Precedents
from core.evidence.findings import Findings
from core.evidence.report import MemoryUse, Report
from core.evidence.wording import joined
from core.memory.history import History

_MOST_REPAIRS = 20  # each reads its file again, which would otherwise be most of a large audit
_NOT_TRIED = f"Past repairs are tried on the {_MOST_REPAIRS} worst repeats. Mend those, or audit this file alone."


def conclude(read: FirstRead, history: History | None) -> Report:
    past = Precedents.of(history, read.limits, read.case.files) if history else None
    search = past.search if past else lambda _one: None
    for one in read.examined:
        if not one.unit.file.only_calls:
            search(one)
    set_old_aside(read, search)
    if past:
        past.ask_about_common(read.examined)
    common = past.common if past else []
    old = sum(flaw.old for one in read.examined for flaw in one.flaws)
    by_file = [listed(one, number) for number, one in enumerate(read.examined)]
    pairs = _worst_first([pair for in_file in by_file for pair in in_file])
    if past:
        past.weigh(pairs)
        past.note_set_aside(read.examined)
        past.note_guesses(read)
    patch = _mend(read, by_file, search)
    everything = [finding for _, finding in _worst_first(pairs)]
    found = [finding for finding in everything if not finding.dismissed]
    unchecked = unchecked_files(read)

    shown = {finding.id for finding in (*found[:MOST_CLAIMS], *[f for f in everything if f.dismissed][:MOST_CLAIMS])}
    claims = Findings(claims_of(read, found, unchecked))
    for about, claim in past.claims if past else ():
        if about is None or about.id in shown:
            claims.add(claim)
    structural = [finding.precedent for finding in found if finding.precedent and finding.match == "structure"]
    precedents = list(dict.fromkeys([*structural, *past.precedents])) if past else []
    return Report(
        desk="code",
        title=read.case.title,
        verdict=verdict_of(read, found, bool(unchecked or common)),
        summary=joined(
            summary_of(read, found, len(everything) - len(found), unchecked, bool(history and history.complete)),
            *(doubts_of(common, past.on_trial) if past else ()),
        ),
        memory=history.use(precedents, past.nearest) if history and past else MemoryUse(state="off"),
        sections=SECTIONS,
        claims=claims.claims,
        evidence=claims.evidence,
        beliefs=list(dict.fromkeys(past.beliefs)) if past else [],
        details=CodeDetails(
            findings=found,
            dismissed=[finding for finding in everything if finding.dismissed],
            patch=patch,
            not_checked=unchecked,
            files=len({file.path for file in read.case.files}),
            lines=sum(file.line_count for file in read.case.files if file.language in CHECKED),
            **{name: value for name in ("base", "skipped", "folder") if (value := getattr(read.case, name))},
            **({"common_patterns": common} if common else {}),
        ).as_json()
        | ({"already_there": old} if read.case.base else {}),
    )


def _worst_first(pairs: Sequence[tuple[Flaw, CodeFinding]]) -> list[tuple[Flaw, CodeFinding]]:
    return sorted(pairs, key=lambda pair: (-rank(pair[1].severity), pair[1].path, pair[1].line))


def _mend(read: FirstRead, by_file: Sequence[Sequence[tuple[Flaw, CodeFinding]]], search: Search) -> str:
    """Gives each finding its fix, and returns the diff of them all."""
    standing = _worst_first([pair for pairs in by_file for pair in pairs if not pair[1].dismissed])
    for flaw in [flaw for flaw, _ in standing if flaw.rule.startswith(LEARNED) and flaw.repairs][_MOST_REPAIRS:]:
        flaw.repairs, flaw.no_fix = [], _NOT_TRIED
    wanted = [[flaw for flaw, finding in _worst_first(pairs) if not finding.dismissed] for pairs in by_file]
    mended = mend(list(zip(read.examined, wanted, strict=True)), search)
    patch = ""
    for one, pairs, fixes in zip(read.examined, by_file, mended, strict=True):
        findings = {id(flaw): finding for flaw, finding in pairs}
        for fix in fixes:
            findings[id(fix.flaw)].fix = proposal_of(one.unit, fix.flaw, fix.repair, fix.combined)
        for flaw, finding in pairs:
            finding.no_fix = None if finding.fix or finding.dismissed else why_no_fix(flaw)
        if edits := edits_of(fixes):
            patch += shown_diff(one.unit.file, edits)
    return patch
