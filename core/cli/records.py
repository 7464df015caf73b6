"""demo, template, records, retract, unretract"""

from typing import Annotated

import typer

from core.cli.common import Json, Workspace, catch_up, emit
from core.cli.imports import Kind
from core.cli.imports import commands as import_commands
from core.engine import answers, kinds
from core.engine import records as records_service
from core.engine.callers import DEFAULT_WORKSPACE, connect
from core.engine.demo import DEMO_WORKSPACE, SEEDS, load_demo
from core.engine.kinds import KINDS
from core.engine.memory_index import memory_status
from core.engine.registry import DESKS

commands = typer.Typer()
commands.add_typer(import_commands)

Key = Annotated[str, typer.Argument(metavar="KEY", help="As `records` lists it.")]


@commands.command()
def demo(workspace: Workspace = DEMO_WORKSPACE, as_json: Json = False) -> None:
    """Load an invented history into the workspace demo."""
    caller = connect(workspace)
    results = load_demo(caller)
    catch_up(caller, whole=True)
    lines = [f"{result.file}: {result.sentence()}." for result in results]
    lines.append(f"The workspace {workspace} holds invented data. Try:")
    lines += [f"  precedent {desk.example(SEEDS)} --workspace {workspace}" for desk in DESKS]
    emit(as_json, results, "\n".join(lines))


@commands.command()
def template(kind: Kind) -> None:
    """Print a file to fill in and import."""
    print(kinds.importer(kind).template().text(), end="")


@commands.command()
def records(
    kind: Annotated[str | None, typer.Option(help=f"One of: {', '.join(KINDS)}.")] = None,
    retracted: Annotated[bool, typer.Option("--retracted", help="List the retracted ones instead.")] = False,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """List the current records."""
    found = records_service.records(connect(workspace), kind, retracted)
    mark = "[retracted]  " * retracted
    lines = [f"{r.body.kind}  {r.key}  [{r.body.standing}]  {mark}{r.body.account()}" for r in found]
    emit(as_json, [record.to_json() for record in found], "\n".join(lines) or f"No such records in {workspace}.")


@commands.command()
def retract(
    kind: Kind,
    key: Key,
    why: Annotated[str, typer.Option(metavar="TEXT", help="Kept with the record's revisions.")],
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Withdraw a record. It stops counting at once."""
    caller = connect(workspace)
    record = records_service.retract(caller, kind, key, why)
    citing = [line.id for line in answers.reports(caller, citing=(kind, key))]
    if memory_status(caller).phase != "stopped":
        catch_up(caller)
    cited = f" Saved reports that cite it: {', '.join(citing)}." if citing else ""
    emit(as_json, record.to_json() | {"cited_by": citing}, f"Retracted {key}.{cited}")


@commands.command()
def unretract(
    kind: Kind,
    key: Key,
    why: Annotated[str, typer.Option(metavar="TEXT")] = "",
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Bring a retracted record back."""
    caller = connect(workspace)
    record = records_service.unretract(caller, kind, key, why)
    catch_up(caller)
    emit(as_json, record.to_json(), f"Restored {key}.")
