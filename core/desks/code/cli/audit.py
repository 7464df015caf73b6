"""`precedent code`, `precedent fixes`, and `precedent record` after an audit."""

from datetime import date
from pathlib import Path
from typing import Annotated, Literal

import typer

from core.cli.answers import Encoding, Out, run_desk
from core.cli.common import (
    Compare,
    Json,
    NoMemory,
    Workspace,
    catch_up,
    day_option,
    emit,
    emit_recorded,
    out_option,
    upload_of,
    warn,
)
from core.desks.code.case import Submission
from core.desks.code.details import CodeDetails
from core.desks.code.rules.weaknesses import SEVERITIES
from core.desks.code.service import fixes, learned, results, submissions
from core.desks.code.service.learned import FixedBug
from core.engine.callers import DEFAULT_WORKSPACE, Caller, connect
from core.errors import BadInput
from core.evidence.report import Report
from core.intake.files import Upload

commands = typer.Typer()
recording = typer.Typer()
fix_commands = typer.Typer(help="The bugs that your team has fixed, which the code audit learns from.")
commands.add_typer(fix_commands, name="fixes")

On = Annotated[date | None, day_option("When it was fixed. Default: today.")]
Lesson = Annotated[str, typer.Option(help="What to remember. It is shown with every repeat.")]
Language = Annotated[str | None, typer.Option(help="python, javascript or typescript, where the name does not say.")]
_OTHER_WORDS = {"error": "high", "warning": "medium", "note": "low", "info": "low"}
_OUTPUT_SUFFIXES = (".diff", ".patch", ".sarif", ".json", ".md", ".html", ".zip", "")


@commands.command()
def code(
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="PATH...", help="Files, folders, ZIPs or diffs; - reads the input.")
    ] = None,
    base: Annotated[
        str | None, typer.Option(metavar="REF", help="In a git checkout, report only what is new since REF.")
    ] = None,
    staged: Annotated[bool, typer.Option("--staged", help="Report only what is new in the staged files.")] = False,
    sarif: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="Another tool's findings, to merge.")] = None,
    sarif_out: Annotated[Path | None, out_option("Write the findings as SARIF.")] = None,
    patch_out: Annotated[Path | None, out_option("Write the fixes as a unified diff.")] = None,
    corrected_out: Annotated[Path | None, out_option("Write the corrected file, or a ZIP of them.")] = None,
    fail_on: Annotated[
        str | None, typer.Option(metavar="SEVERITY", help="Exit with 3 from low, medium, high or critical.")
    ] = None,
    language: Language = None,
    encoding: Encoding = None,
    out: Out = None,
    no_memory: NoMemory = False,
    compare: Compare = False,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Audit code. It is read, and never run or changed."""
    compares = base is not None or staged
    if not (paths := paths or ([Path()] if compares else [])):
        raise BadInput("Give the PATH of the code to audit, or --base REF in a git checkout.")
    if compares and paths == [Path("-")]:
        raise BadInput("--base and --staged read a git checkout, and not the input. Give its folder.")
    threshold = None if fail_on is None else _severity(fail_on)
    outputs = {"--sarif-out": sarif_out, "--patch-out": patch_out, "--corrected-out": corrected_out, "--out": out}
    _check_outputs(outputs, [*paths, *(sarif or ())])
    reports = [Upload.of(path) for path in sarif or ()]
    if paths == [Path("-")]:
        case = submissions.paste(upload_of("-").data, reports, language=language, encoding=encoding)
    else:
        case = submissions.read_paths(paths, reports, language=language, encoding=encoding, base=base, staged=staged)
    report = run_desk(connect(workspace), case, no_memory, compare, out, as_json)
    _write(case, report, sarif_out, patch_out, corrected_out)
    if CodeDetails.of(report).patch and not (as_json or patch_out or corrected_out):
        emit(False, None, "--patch-out FILE writes the corrected version as a diff.")
    for one in () if as_json else CodeDetails.of(report).common_patterns:
        emit(False, None, f"Answer once: `fixes promote {one.fix}` if it is a bug, `fixes hold-back {one.fix}` if not.")
    if threshold and results.fails(report, threshold):
        raise typer.Exit(3)


@recording.command()
def record(
    report_id: Annotated[str, typer.Argument(metavar="REPORT-ID")],
    shipped: Annotated[
        str | None, typer.Option(metavar="FINDING", help="Its fix shipped. Its id, or PATH:LINE.")
    ] = None,
    dismiss: Annotated[str | None, typer.Option(metavar="FINDING", help="It is no flaw. Needs --why.")] = None,
    reopen: Annotated[str | None, typer.Option(metavar="FINDING", help="Undo its dismissal.")] = None,
    why: Annotated[str, typer.Option("--why", "--reason", metavar="TEXT", help="The reason for a dismissal.")] = "",
    scope: Annotated[
        Literal["finding", "file", "folder", "workspace"], typer.Option(help="How far a dismissal reaches.")
    ] = "finding",
    after: Annotated[Path | None, typer.Option(metavar="FILE", help="What shipped, if not the proposed fix.")] = None,
    title: Annotated[str, typer.Option(help="What to call the bug.")] = "",
    lesson: Lesson = "",
    on: On = None,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Say what happened after a code audit: a fix shipped, or a finding is dismissed."""
    caller = connect(workspace)
    if sum(map(bool, (shipped, dismiss, reopen))) != 1:
        raise BadInput("Give either --shipped FINDING, or --dismiss FINDING with --why TEXT, or --reopen FINDING.")
    if shipped:
        code = Upload.of(after) if after else None
        fix = fixes.record(caller, report_id, shipped, code, title=title, lesson=lesson, on=on)
        _emit_taught(caller, fix, as_json)
    elif dismiss:
        emit_recorded(caller, fixes.dismiss(caller, report_id, dismiss, why, scope=scope), as_json)
    elif reopen:
        undone = fixes.reopen(caller, report_id, reopen)
        catch_up(caller)
        emit(as_json, [one.body for one in undone], "\n".join(f"Undone: {one.body.account()}" for one in undone))


@fix_commands.command("list")
def list_fixes(workspace: Workspace = DEFAULT_WORKSPACE, as_json: Json = False) -> None:
    """Each fixed bug, with its pattern and that pattern's state, or the reason that it has none."""
    found = learned.taught(connect(workspace))
    emit(as_json, found, "\n".join(one.sentence() for one in found) or f"No fixed bugs in {workspace}.")


@fix_commands.command()
def add(
    before: Annotated[Path, typer.Argument(metavar="BEFORE", help="A file with the faulty function.")],
    after: Annotated[Path, typer.Argument(metavar="AFTER", help="A file with the fixed one.")],
    title: Annotated[str, typer.Option(help="What went wrong.")],
    language: Language = None,
    lesson: Lesson = "",
    on: On = None,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Store one fixed bug."""
    caller = connect(workspace)
    old, new = Upload.of(before), Upload.of(after)
    _emit_taught(caller, fixes.teach(caller, title, old, new, language=language, lesson=lesson, on=on), as_json)


@fix_commands.command("from-git")
def from_git(
    history: Annotated[
        Path, typer.Argument(metavar="REPOSITORY", help="Or a file with the output of git log -p.")
    ] = Path(),
    pick: Annotated[list[str] | None, typer.Option(metavar="COMMIT", help="Store this commit's fix.")] = None,
    since: Annotated[date | None, day_option("Only commits from this day on.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=5000, help="The most commits to list.")] = 50,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """List the commits that may be fixes. With --pick, store those that are."""
    source = history if history.is_dir() else Upload.of(history)
    if pick:
        caller = connect(workspace)
        picked = [id for ids in pick for id in ids.split(",")]
        _emit_taught(caller, fixes.from_git(caller, source, picked, say=warn), as_json)
        return
    found = fixes.candidates(source, limit=limit, since=since)
    lines = [f"{one.commit}  {one.day or ''}  {one.subject}  ({', '.join(one.paths[:3])})" for one in found]
    closing = (
        "Nothing was stored. Choose with --pick COMMIT."
        if found
        else "No commit speaks of a fix. --pick takes any commit."
    )
    emit(as_json, found, "\n".join([*lines, closing]))


@fix_commands.command("try")
def try_patterns(
    repository: Annotated[Path | None, typer.Argument(metavar="[REPOSITORY]", help="The code they came from.")] = None,
    fix: Annotated[list[str] | None, typer.Option(metavar="KEY", help="Only this fix's pattern.")] = None,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Try the patterns on ordinary code and on a repository, and show what they match."""
    found = [bug for bug in learned.try_patterns(connect(workspace), repository, fix or None) if bug.pattern]
    emit(as_json, found, "\n".join(bug.with_matches() for bug in found) or "There is no pattern to try.")


@fix_commands.command()
def narrow(
    key: str,
    folder: Annotated[str, typer.Option(help="Only in this folder.")] = "",
    name: Annotated[list[str] | None, typer.Option(help="Only where the code has this name; repeat it.")] = None,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Limit a fix's pattern to a folder or to some names. With neither, it applies everywhere again."""
    bug = learned.narrow(connect(workspace), key, folder=folder, names=name or ())
    emit(as_json, bug, bug.sentence())


@fix_commands.command()
def promote(key: str, workspace: Workspace = DEFAULT_WORKSPACE, as_json: Json = False) -> None:
    """Make a fix's pattern active, whatever its trial said."""
    bug = learned.promote(connect(workspace), key)
    emit(as_json, bug, bug.sentence())


@fix_commands.command("hold-back")
def hold_back(key: str, workspace: Workspace = DEFAULT_WORKSPACE, as_json: Json = False) -> None:
    """Say that what a fix's pattern fits is no bug, so that audits stop looking for it."""
    bug = learned.hold_back(connect(workspace), key)
    emit(as_json, bug, bug.sentence())


def _severity(word: str) -> str:
    severity = _OTHER_WORDS.get(word.lower(), word.lower())
    if severity not in SEVERITIES:
        raise BadInput(f"--fail-on takes one of {', '.join(SEVERITIES)}, and got {word}.")
    return severity


def _check_outputs(outputs: dict[str, Path | None], inputs: list[Path]) -> None:
    for flag, path in outputs.items():
        if path and any(_would_overwrite(path.resolve(), one.resolve()) for one in inputs):
            raise BadInput(f"{flag} would overwrite {path}, which is being audited. Name another file.")


def _would_overwrite(output: Path, audited: Path) -> bool:
    """What an earlier audit wrote into the audited folder may be written again."""
    is_source = output.exists() and output.suffix not in _OUTPUT_SUFFIXES
    return output == audited or (is_source and output.is_relative_to(audited))


def _write(case: Submission, report: Report, sarif: Path | None, patch: Path | None, corrected: Path | None) -> None:
    if sarif:
        sarif.write_text(results.sarif(report), encoding="utf-8")
    if patch:
        patch.write_bytes(diff := results.patch(case, report))
        if any(value.encode() in diff for value in (case.values or {}).values()):
            warn(f"{patch} holds a secret, as it must match your file. Delete it once it is applied.")
        if any(file.is_wide for file in case.files):
            warn("A patch cannot hold a UTF-16 file. --corrected-out writes those.")
    if corrected and (version := results.corrected_version(case, report)):
        if version.suffix == ".zip" and corrected.suffix.lower() != ".zip":
            raise BadInput("Several files were corrected, so --corrected-out needs a name that ends in .zip.")
        corrected.write_bytes(version.data)
    elif corrected:
        warn(f"No whole file was corrected, so {corrected} was not written.")


def _emit_taught(caller: Caller, taught: FixedBug | list[FixedBug], as_json: bool) -> None:
    catch_up(caller)
    bugs = taught if isinstance(taught, list) else [taught]
    emit(as_json, taught, "\n".join(f"Recorded as {fix.with_matches()}" for fix in bugs))
