"""The options and the output that commands share."""

import gc
import inspect
import json
import re
import shlex
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from pydantic_core import to_jsonable_python

from core.engine import memory_index
from core.engine.callers import Caller
from core.engine.memory_index import MemoryStatus, memory_status
from core.errors import BadInput, with_hints
from core.evidence.records import Record
from core.intake.dates import YEARS
from core.intake.files import Upload
from core.intake.options import ReadOptions

Workspace = Annotated[str, typer.Option("--workspace", metavar="NAME", help="Made on first use.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON value and nothing else.")]
NoMemory = Annotated[bool, typer.Option("--no-memory", help="Read no history, and save nothing.")]
Compare = Annotated[bool, typer.Option("--compare", help="Answer with memory and without. Saves nothing.")]
Mapping = Annotated[
    list[str] | None, typer.Option("--map", metavar="OURS=THEIRS", help="A+B joins two; #3 is the third.")
]
Encoding = Annotated[
    str | None, typer.Option("--encoding", metavar="NAME", help="Of a text file that is not UTF-8, such as cp1250.")
]
Values = Annotated[
    list[str] | None, typer.Option("--values", metavar="COLUMN:THEIRS=OURS", help="What a value in a column means.")
]
Ignore = Annotated[list[str] | None, typer.Option("--ignore", metavar="COLUMN", help="A column that does not matter.")]
HiddenRows = Annotated[
    Literal["read", "skip"] | None, typer.Option("--hidden-rows", help="For a workbook's hidden rows.")
]
Sheet = Annotated[str | None, typer.Option("--sheet", metavar="NAME", help="Where several sheets hold such a table.")]
DateOrder = Annotated[Literal["dmy", "mdy"] | None, typer.Option("--date-order", help="For dates like 03/04/2024.")]
DecimalMark = Annotated[Literal["point", "comma"] | None, typer.Option("--decimal", help="For amounts like 1.234.")]


def day_option(help: str, *flags: str) -> Any:
    """For `Annotated[date | None, day_option(...)]`."""
    return typer.Option(*flags, parser=_day, metavar="YYYY-MM-DD", help=help)


def _day(text: str) -> date:
    with suppress(ValueError):
        if (day := date.fromisoformat(text)).year in YEARS:
            return day
    raise typer.BadParameter(f"{text} is no date. Write it year first, as in 2026-03-14.")


def out_option(help: str, *flags: str) -> Any:
    """For `Annotated[Path | None, out_option(...)]`. A file that cannot be made is refused before any work is done."""
    return typer.Option(*flags, metavar="FILE", callback=_writable, help=help)


def _writable(file: Path | None) -> Path | None:
    if file and file.is_dir():
        raise typer.BadParameter(f"{file} is a folder. Name a file.")
    if file and not file.parent.is_dir():
        raise typer.BadParameter(f"The folder {file.parent} does not exist.")
    return file


def upload_of(file: Path | str) -> Upload:
    """`-` reads the standard input."""
    return Upload("The input", sys.stdin.buffer.read()) if str(file) == "-" else Upload.of(file)


def emit(as_json: bool, value: Any, text: str) -> None:
    if as_json:
        print(json.dumps(to_jsonable_python(value), indent=2))
    else:
        print(_printable(text, sys.stdout.encoding))


def warn(message: str) -> None:
    print(_printable(with_hints(message), sys.stderr.encoding), file=sys.stderr, flush=True)


def pairs(given: Sequence[str] | None, flag: str, form: str) -> dict[str, str]:
    if wrong := [item for item in given or () if "=" not in item]:
        raise BadInput(f"{flag} takes {form}, and got {wrong[0]}.")
    return {name.strip(): value.strip() for name, _, value in (item.partition("=") for item in given or ())}


def value_pairs(given: Sequence[str] | None) -> dict[str, dict[str, str]]:
    """`--values`, as `ReadOptions.values`. Their word may hold a colon or an equals sign."""
    values: dict[str, dict[str, str]] = {}
    for item in given or ():
        if not (parts := re.fullmatch(r"([^:]+):(.*)=([^=]*)", item, re.DOTALL)):
            raise BadInput(f"--values takes COLUMN:THEIRS=OURS, and got {item}.")
        column, theirs, ours = map(str.strip, parts.groups())
        values.setdefault(column, {})[theirs] = ours
    return values


def _table_options(
    mapping: Mapping = None,
    values: Values = None,
    ignore: Ignore = None,
    date_order: DateOrder = None,
    decimal: DecimalMark = None,
    currency: Annotated[str | None, typer.Option(help="For a table's amounts that name none.")] = None,
    sheet: Sheet = None,
    hidden_rows: HiddenRows = None,
    encoding: Encoding = None,
    skip_bad_rows: Annotated[bool, typer.Option("--skip-bad-rows", help="Go on with what has no fault.")] = False,
) -> ReadOptions:
    return ReadOptions(
        map=pairs(mapping, "--map", "OURS=THEIRS"), values=value_pairs(values), ignore=ignore or [],
        date_order=date_order, decimal=decimal, currency=currency, sheet=sheet, hidden_rows=hidden_rows,
        encoding=encoding, skip_bad_rows=skip_bad_rows,
    )  # fmt: skip


def reads_tables(command: Callable[..., None]) -> Callable[..., None]:
    """Offers the flags that say how a table is read, in the place of the command's parameter `options`."""
    flags, own = (inspect.signature(each).parameters for each in (_table_options, command))
    offered = [one for name in own for one in (flags.values() if name == "options" else [own[name]])]

    @wraps(command)
    def with_flags(**given: Any) -> None:
        options = _table_options(**{name: given.pop(name) for name in flags})
        command(options=options, **given)

    vars(with_flags)["__signature__"] = inspect.Signature(offered)
    with_flags.__annotations__ = {one.name: one.annotation for one in offered}
    return with_flags


def as_flags(options: ReadOptions) -> str:
    """Answers about columns and values, as they are typed."""
    flags = [("--map", f"{ours}={theirs}") for ours, theirs in options.map.items()]
    for column, words in options.values.items():
        flags += [("--values", f"{column}:{theirs}={ours}") for theirs, ours in words.items()]
    flags += [("--ignore", heading) for heading in options.ignore]
    return shlex.join(word for flag in flags for word in flag)


def announce_memory(caller: Caller) -> None:
    if not caller.services.settings.hindsight_url and memory_status(caller).phase != "ready":
        warn("Waiting for the embedded memory to start. It stays up for later commands.")


def catch_up(caller: Caller, whole: bool = False) -> MemoryStatus:
    """Wait until what was just saved is recallable, or the `whole` workspace. If it cannot be, the write is safe."""
    announce_memory(caller)
    with indexing_progress() as progress:
        status = memory_index.index(caller, progress) if whole else memory_index.index_latest(caller)
    if status.phase == "failed":
        warn(f"Stored. Memory is unavailable, so {status.waiting:,} records wait in the outbox. {status.detail}")
    if status.refused:
        warn(f"Hindsight refused {status.refused:,} records. Run: precedent doctor")
    return status


def emit_recorded(caller: Caller, record: Record[Any], as_json: bool) -> None:
    catch_up(caller)
    emit(as_json, record.to_json(), f"Recorded as {record.key}. {record.body.account()}")


@contextmanager
def indexing_progress(doing: str = "Indexing") -> Iterator[Any]:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task(doing, total=None)

        def update(waiting: int) -> None:
            total = max(bar.tasks[0].total or 0, waiting)
            bar.update(task, total=total, completed=total - waiting)

        yield update


def _printable(text: str, encoding: str) -> str:
    """Users' text must not steer the terminal, nor fail on one that lacks a character."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text).encode(encoding, "replace").decode(encoding)


@contextmanager
def without_collecting() -> Iterator[None]:
    """Cells, records and reports hold no cycles, and looking through millions of them for some takes time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()  # with the next line, this counts them as old, or they would all be looked through now
        gc.unfreeze()
        gc.enable()
