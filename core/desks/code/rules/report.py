"""The verdict, and what the report says of the findings, the corrected version and what was not checked."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from core.desks.code.case import CHECKED, PROSE, PYTHON, SCRIPTS, SETTINGS, TEMPLATES
from core.desks.code.details import UNTESTED, CodeFinding, CommonPattern
from core.desks.code.rules.checks import FirstRead
from core.desks.code.rules.lessons import LEARNED
from core.desks.code.rules.markup import unread_parts
from core.desks.code.rules.weaknesses import SEVERITIES, rank
from core.evidence.findings import Finding, quoted, working
from core.evidence.report import Basis, Tone
from core.evidence.wording import counted, some

HISTORY, DISMISSED, RULES = "We have fixed this before", "Dismissed", "Standing rules"

FINDINGS, MODEL, CORRECTED, COVERAGE = "Findings", "The model's reading", "Corrected version", "What was checked"
NEAREST = "Nearest, not confirmed"
SECTIONS = [HISTORY, FINDINGS, NEAREST, MODEL, CORRECTED, DISMISSED, COVERAGE, RULES]
MOST_CLAIMS = 200  # the details, the SARIF and the patch hold every finding
_NAMED, _NAMED_AS_EVIDENCE = 8, 50  # files


def unchecked_files(read: FirstRead) -> dict[str, str]:
    gaps = dict(read.case.unread)
    code = [file for file in read.case.files if file.language not in (PROSE, SETTINGS)]
    earlier = {file.path: file.text for file in read.case.earlier}
    for one in read.examined[: len(read.case.files)]:
        file = one.unit.file
        if one.gap:
            gaps[file.path] = f"in the part from line {file.first_line}, {one.gap}" if file.is_hunk else one.gap
        elif file.language == TEMPLATES:
            if read.case.base is None:
                gaps[file.path] = "there are no rules for the scripts in HTML"
            elif unread_parts(file.text) - unread_parts(earlier.get(file.path, "")):
                gaps[file.path] = "a script in the page, or a block with escaping off, is new or has changed"
        elif file.language not in CHECKED and (file.language not in (PROSE, SETTINGS) or not code):
            gaps[file.path] = f"there are no rules for {file.language}, so it was read for secrets alone"
    return gaps


def verdict_of(read: FirstRead, found: Sequence[CodeFinding], in_doubt: bool) -> str:
    """`in_doubt`: some code was not checked, or a pattern waits for a person."""
    worst = max((rank(finding.severity) for finding in found), default=-1)
    if worst >= rank(read.limits.block_at):
        return "block"
    return "review" if in_doubt or worst >= rank(read.limits.review_at) else "clean"


def summary_of(
    read: FirstRead, found: Sequence[CodeFinding], dismissed: int, unchecked: dict[str, str], searched_all: bool
) -> str:
    counts = Counter(finding.severity for finding in found)
    severities = ", ".join(f"{counts[severity]:,} {severity}" for severity in reversed(SEVERITIES) if counts[severity])
    checked = any(file.language in CHECKED for file in read.case.files)
    nothing = "The checks found nothing." if checked else "No secret was found, and nothing else could be checked."
    lines = [f"{counted(len(found), 'finding')}: {severities}." if found else nothing]
    if base := read.case.base:
        changed = read.case.files or read.case.unread or read.case.earlier or read.case.skipped
        nothing = f"The checks found nothing new since {base}." if changed else f"No code has changed since {base}."
        lines = [f"{counted(len(found), 'new finding')} since {base}: {severities}." if found else nothing]
        if old := sum(flaw.old for one in read.examined for flaw in one.flaws):
            lines.append(f"{old:,} {'was' if old == 1 else 'were'} there already.")
    if repeats := sum(finding.match == "structure" for finding in found):
        lines.append(f"{repeats:,} {'repeats' if repeats == 1 else 'repeat'} a bug that this team has fixed before.")
    elif found and searched_all and not any(finding.precedent for finding in found):
        lines.append("No precedent among this team's fixed bugs.")
    if fixes := sum(bool(finding.fix) for finding in found):
        lines.append(f"{counted(fixes, 'fix')} proposed, not tested.")
    if dismissed:
        lines.append(f"{dismissed:,} dismissed earlier.")
    if unchecked:
        lines.append(f"{counted(len(unchecked), 'file')} not checked in full.")
    if read.case.skipped:
        lines.append("Vendored or minified code was skipped.")
    return " ".join(lines)


def doubts_of(common: Sequence[CommonPattern], on_trial: int) -> Iterator[str]:
    for one in common:
        yield f"{len(one.places):,} places may repeat “{one.title}”: say whether that pattern is a bug or a habit."
    if on_trial:
        yield f"A pattern that is still on trial fits {counted(on_trial, 'place')}."


def claims_of(read: FirstRead, found: Sequence[CodeFinding], unchecked: dict[str, str]) -> list[Finding]:
    return [*map(_claim, found[:MOST_CLAIMS]), *_fix_claims(found), *_coverage(read, unchecked, found)]


def _claim(finding: CodeFinding) -> Finding:
    cwe = f" (CWE-{finding.cwe})" if finding.cwe else ""
    why = "" if finding.rule.startswith(LEARNED) else finding.why
    text = f"{finding.place}, {finding.severity}: {finding.title}{cwe}. {finding.detail} {why}".strip()
    sources = [quoted(finding.code, finding.place)] if finding.code else []
    own = set(finding.lines)
    elsewhere = [step for step in finding.flow if step.path != finding.path or step.line not in own]
    sources += [quoted(f"{step.line}: {step.code}", step.place) for step in dict.fromkeys(elsewhere)]
    if len(finding.flow) > 1:
        sources.append(working(" → ".join(step.place for step in finding.flow), "from source to sink"))
    sources.append(working(f"Found by {', '.join(finding.tools)}. Its rule is {finding.rule}.", finding.id))
    if finding.fix:
        sources.append(working(f"{finding.fix.note}\n{finding.fix.diff}", f"fix, {UNTESTED}"))
    elif finding.no_fix:
        sources.append(working(finding.no_fix, "why it has no fix"))
    tone: Tone = "flag" if rank(finding.severity) >= rank("high") else "caution"
    return Finding(re.sub(r"\W", "_", finding.rule.partition(":")[0]), text, Basis.COMPUTED, sources, FINDINGS, tone)


def _fix_claims(found: Sequence[CodeFinding]) -> Iterator[Finding]:
    made = [finding for finding in found if finding.fix and finding.fix.in_patch]
    if made:
        text = (
            f"The corrected version mends {len(made):,} of {counted(len(found), 'finding')}, and is {UNTESTED}. "
            "Each fix parses, removes its finding and adds none. Nothing was run."
        )
        notes = [f"{finding.place}: {finding.fix.note}" for finding in made[:MOST_CLAIMS] if finding.fix]
        yield Finding("corrected_version", text, Basis.COMPUTED, [working("\n".join(notes))], CORRECTED)
    differing = defaultdict(list)
    for finding in made:
        if finding.fix and finding.fix.differs:
            differing[finding.fix.differs].append(finding.place)
    for differs, places in differing.items():
        text = f"The fix for {some(places, _NAMED)} can change a result. {differs}"
        yield Finding("fix_differs", text, Basis.COMPUTED, [working(", ".join(places))], CORRECTED, "caution")
    if apart := [finding.place for finding in found if finding.fix and not finding.fix.in_patch]:
        text = (
            f"The fix for {some(apart, _NAMED)} overlaps another, and is left out. Apply the patch, then audit again."
        )
        yield Finding("fix_left_out", text, Basis.COMPUTED, [working(", ".join(apart))], CORRECTED, "caution")


def _coverage(read: FirstRead, unchecked: dict[str, str], found: Sequence[CodeFinding]) -> Iterator[Finding]:
    def claim(code: str, text: str, paths: Sequence[str], tone: Tone = "note") -> Finding:
        return Finding(code, text, Basis.COMPUTED, [working(some(paths, _NAMED_AS_EVIDENCE), "files")], COVERAGE, tone)

    by_reason = defaultdict(list)
    for path, reason in unchecked.items():
        by_reason[reason].append(path)
    for reason, paths in list(by_reason.items())[:MOST_CLAIMS]:
        yield claim("not_checked", f"Not checked: {some(paths, _NAMED)}: {reason}.", paths, "caution")
    treatments = {
        (PYTHON,): "Python, {}: ruff's security and bug rules, secrets, and flow across functions and files.",
        SCRIPTS: "JavaScript and TypeScript, {}: injection rules and secrets. Other kinds of bug were not checked.",
        (TEMPLATES,): "HTML, {}: secrets, and values that a template marks as safe.",
        (SETTINGS, PROSE): "Settings and text, {}: secrets alone.",
    }
    for languages, text in treatments.items():
        if paths := list(dict.fromkeys(file.path for file in read.case.files if file.language in languages)):
            yield claim("checked", text.format(counted(len(paths), "file")), paths)
    if paths := list(dict.fromkeys(file.path for file in read.case.files if file.is_hunk)):
        yield claim(
            "diff_only", "Of a diff, only the lines shown are read, and only those changed are reported.", paths
        )
    if paths := list(dict.fromkeys(one.unit.file.path for one in read.examined[len(read.case.files) :])):
        yield claim(
            "sarif_elsewhere",
            f"SARIF results outside the submitted code are listed as given: {some(paths, _NAMED)}.",
            paths,
        )
    if paths := [file.path for file in read.case.files if file.only_calls]:
        yield claim("callers", f"Unchanged, and read because they call what changed: {some(paths, _NAMED)}.", paths)
    if paths := read.case.skipped:
        yield claim("skipped", f"Skipped as vendored or minified code: {some(paths, _NAMED)}.", paths)
    if paths := read.case.passed_over:
        yield claim(
            "passed_over", f"Passed over as dependencies, binary or very large data: {some(paths, _NAMED)}.", paths
        )
    if len(found) > MOST_CLAIMS:
        text = f"The worst {MOST_CLAIMS} findings are written out. The JSON and the SARIF hold all {len(found):,}."
        yield claim("more_findings", text, [finding.place for finding in found[MOST_CLAIMS:]])
