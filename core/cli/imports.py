"""import, imports, imports undo"""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from core.cli.common import Json, Workspace, as_flags, catch_up, emit, reads_tables, warn, without_collecting
from core.engine import import_log, kinds
from core.engine.callers import DEFAULT_WORKSPACE, Caller, connect
from core.engine.imports import Unanswered, import_file, preview_import, refuse_unsettled
from core.engine.kinds import IMPORT_KINDS, is_book
from core.engine.mappings import proposed
from core.errors import BadInput
from core.evidence.wording import some
from core.intake.files import Upload
from core.intake.options import ReadOptions

commands = typer.Typer()
log = typer.Typer()
commands.add_typer(log, name="imports")

_IN_A_FOLDER = (
    ".md",
    ".markdown",
    ".qmd",
    ".txt",
    ".json",
    ".jsonl",
    ".ndjson",
    ".csv",
    ".tsv",
    ".xlsx",
    ".xlsm",
    ".xlsb",
    ".xls",
    ".ods",
)
_KEYS_NAMED = 20

Kind = Annotated[str, typer.Argument(metavar="KIND", help=f"One of: {', '.join(IMPORT_KINDS)}.")]


@commands.command("import")
@reads_tables
def import_(
    kind: Kind,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...")],
    options: ReadOptions,
    desk: Annotated[str | None, typer.Option(help="The desk that rules are for.")] = None,
    platform: Annotated[str | None, typer.Option(help="For posts that name none.")] = None,
    time_zone: Annotated[str | None, typer.Option(help="For times that name none, such as Europe/London.")] = None,
    same_day: Annotated[
        Literal["further", "same"] | None, typer.Option(help="For receipts with no id that may be on record.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would be read, and store nothing.")] = False,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Store records, and wait until they are recallable. Each file is all or nothing."""
    caller = connect(workspace)
    kinds.importer(kind)
    options = options.model_copy(
        update={"desk": desk, "platform": platform, "time_zone": time_zone, "same_day": same_day}
    )
    results: list[dict[str, Any]] = []
    lines: list[str] = []
    for path in _unfolded(files):
        try:
            with without_collecting():
                result, told = (_preview if dry_run else _store)(caller, kind, Upload.of(path), options)
        except Unanswered as error:
            result, told = _asked(caller, kind, error), []
        except BadInput as error:
            result, told = {"error": str(error)}, []
        if "error" in result:
            warn(f"precedent: {result['error']}")
        results.append(result | {"file": str(path)})
        lines += told
    stored = [result for result in results if "error" not in result]
    if stored and not dry_run and not is_book(kind):  # books are never indexed, so memory is not waited for
        status = catch_up(caller, whole=True)
        for result in stored:
            result["recallable"] = status.phase == "ready" and not status.refused
    if as_json or lines:
        emit(as_json, results, "\n".join(lines))
    raise typer.Exit(0 if len(stored) == len(results) else 2)


@log.callback(invoke_without_command=True)
def imports(
    context: typer.Context,
    kind: Annotated[str | None, typer.Option(help="Only those of this kind.")] = None,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """List the imports, latest first, or undo one."""
    if context.invoked_subcommand:
        context.default_map = {"undo": {"workspace": workspace, "as_json": as_json}}  # they may stand before `undo`
        return
    found = import_log.imports(connect(workspace), kind)
    lines = [
        f"{line.id}  {line.recorded_at:%Y-%m-%d %H:%M}  {line.author}  {line.kind}  {line.file}: {line.added:,} added, "
        f"{line.revised:,} revised{f'; undone by {line.undone_by}' if line.undone_at else ''}"
        for line in found
    ]
    emit(as_json, found, "\n".join(lines) or f"No imports in {workspace}.")


@log.command()
def undo(
    id: Annotated[str, typer.Argument(metavar="ID", help="As `imports` lists it.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")] = False,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Take back what an import added and revised. What was changed since is kept."""
    caller = connect(workspace)
    done = import_log.undo_import(caller, id, dry_run)
    if not dry_run and not is_book(done.kind):
        catch_up(caller, whole=True)
    lines = [f"Undoing the import of {done.file} {'would give' if dry_run else 'gave'}: {done.sentence()}."]
    named = {"Removed": done.removed, "Put back": done.reverted, "Saved reports that cite them": done.reports}
    lines += [f"  {words}: {some(keys, _KEYS_NAMED)}" for words, keys in named.items() if keys]
    lines += [f"  Kept: {kept.key}, {kept.why}" for kept in done.kept]
    emit(as_json, done, "\n".join(lines))


def _unfolded(paths: list[Path]) -> Iterator[Path]:
    """A folder stands for the tables and texts in it and below it. Other files are named, unless they are hidden."""
    for path in paths:
        inside = [file for file in sorted(path.rglob("*")) if file.is_file()] if path.is_dir() else []
        shown = [file for file in inside if not any(part.startswith(".") for part in file.relative_to(path).parts)]
        for file in shown:
            if file.suffix.lower() not in _IN_A_FOLDER:
                warn(f"Passed over {file}, which is not a table or a text by its name. To try it, name it by itself.")
        yield from [file for file in shown if file.suffix.lower() in _IN_A_FOLDER] or [path]


def _asked(caller: Caller, kind: str, error: Unanswered) -> dict[str, Any]:
    guess = proposed(caller, kind, error.batch)
    hint = f"\nThe model proposes, for you to check: {as_flags(guess)}" if guess else ""
    return {"error": f"{error}{hint}", "questions": error.batch.questions}


def _store(caller: Caller, kind: str, upload: Upload, options: ReadOptions) -> tuple[dict[str, Any], list[str]]:
    result = import_file(caller, kind, upload, options)
    remarks = [*result.notes, *(f"Left out: {fault}" for fault in result.skipped)]
    remarks += [f"To take it back: precedent imports undo {result.id}{_in(caller)}"] if result.id else []
    return result.model_dump(), [f"{result.file}: {result.sentence()}.", *(f"  {line}" for line in remarks)]


def _in(caller: Caller) -> str:
    return "" if caller.workspace == DEFAULT_WORKSPACE else f" --workspace {shlex.quote(caller.workspace)}"


def _preview(caller: Caller, kind: str, upload: Upload, options: ReadOptions) -> tuple[dict[str, Any], list[str]]:
    batch, result = preview_import(caller, kind, upload, options)
    refuse_unsettled(upload, batch, options)
    found = {"sheet": batch.layout.sheet or None, "encoding": batch.layout.encoding, "preset": batch.layout.preset}
    mapping = {ours: "+".join(batch.header[n] for n in places) for ours, places in batch.mapping.items()}
    rows = [{"key": draft.key, "body": draft.body} for draft in batch.drafts]
    lines = [f"{result.file} would give: {result.sentence()}."]
    lines += [f"  {name.capitalize()}: {value}" for name, value in found.items() if value]
    lines += [f"  {note}" for note in result.notes]
    lines += [f"  {ours} = {theirs}" for ours, theirs in mapping.items()]
    lines += [f"  {draft.key}  {draft.body.account()}" for draft in batch.drafts]
    return result.model_dump() | found | {"mapping": mapping, "records": rows}, lines
