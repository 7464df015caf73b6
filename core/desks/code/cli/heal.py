"""`precedent heal`, and `precedent heals` for what it has seen."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from core.cli.common import Json, Workspace, emit, warn
from core.desks.code.service import supervision
from core.desks.code.supervisor.job import Job
from core.engine.callers import DEFAULT_WORKSPACE, connect

commands = typer.Typer()
heals = typer.Typer(help="What the supervisor has seen and tried.")
commands.add_typer(heals, name="heals")

STANDARD_ERROR = 2
INTERRUPTED = 130


@commands.command(context_settings={"allow_interspersed_args": False})
def heal(
    command: Annotated[list[str], typer.Argument(metavar="-- COMMAND...", help="The service, run from this folder.")],
    check: Annotated[str, typer.Option(metavar="COMMAND", help="Must fail without a patch and pass with it.")],
    apply: Annotated[bool, typer.Option("--apply", help="It is safe to run again: patch it, and do so.")] = False,
    reproduce: Annotated[bool, typer.Option("--reproduce", help="Add the crash's own call to the check.")] = False,
    pipeline: Annotated[bool, typer.Option("--pipeline", help="It loads data: Metric why may cite a crash.")] = False,
    name: Annotated[str, typer.Option(help="What to call the service. Default: its script.")] = "",
    healthy_after: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="A patch's trial. Default: twice the time to the crash, at least 30."),
    ] = None,
    health: Annotated[str, typer.Option(metavar="COMMAND", help="Must pass at the end of a patch's trial.")] = "",
    restarts: Annotated[int, typer.Option(help="It is safe to run again, this often, after a signal or outage.")] = 0,
    pause: Annotated[float, typer.Option(metavar="SECONDS", help="Before the first restart; it doubles.")] = 0.25,
    check_timeout: Annotated[float, typer.Option(metavar="SECONDS", help="For one run of the check.")] = 300,
    check_env: Annotated[list[str] | None, typer.Option(metavar="NAME", help="A variable the check may see.")] = None,
    max_lines: Annotated[int, typer.Option(help="The most lines that a patch may change.")] = 40,
    workspace: Workspace = DEFAULT_WORKSPACE,
    as_json: Json = False,
) -> None:
    """Run a Python service, and heal a crash that a verified fix is precedent for."""
    job = Job(
        tuple(command),
        check,
        Path.cwd(),
        dict(os.environ),
        apply=apply,
        name=name,
        pipeline=pipeline,
        reproduce=reproduce,
        healthy_after=healthy_after,
        health=health,
        restarts=restarts,
        pause=pause,
        check_timeout=check_timeout,
        check_variables=tuple(check_env or ()),
        max_lines=max_lines,
        output=STANDARD_ERROR if as_json else None,
    )
    with _interrupted_by(signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        outcome = supervision.supervise(connect(workspace), job, say=lambda step: warn(f"precedent: {step}"))
    proposal = outcome.patches[-1].diff if outcome.ending == "proposed" else ""
    if as_json or proposal:
        emit(as_json, outcome, proposal.removesuffix("\n"))
    if outcome.crashes or outcome.patches or not outcome.succeeded:
        warn(f"precedent: {outcome.reason}")
    if outcome.reproducer and not outcome.succeeded:
        warn(f"precedent: A reproducer drawn from the crash is in {outcome.reproducer}")
    if not outcome.succeeded:
        raise typer.Exit(INTERRUPTED if outcome.ending == "interrupted" else 1)


@heals.command("list")
def list_all(workspace: Workspace = DEFAULT_WORKSPACE, as_json: Json = False) -> None:
    """The supervised services, and their latest crashes and patches."""
    found = supervision.overview(connect(workspace))
    lines = [f"{one.natural_key()}  {one.account()}" for one in (*found.services, *found.crashes, *found.patches)]
    emit(as_json, found, "\n".join(lines) or "No service has been supervised in this workspace.")


@heals.command()
def seen(service: str, workspace: Workspace = DEFAULT_WORKSPACE, as_json: Json = False) -> None:
    """Say that a person has seen to a stopped service, so that Home stops listing it."""
    found = supervision.acknowledge(connect(workspace), service)
    emit(as_json, found, f"{found.name} no longer waits for a person.")


@contextmanager
def _interrupted_by(*signals: signal.Signals) -> Iterator[None]:
    """These stop the service in good order, as Ctrl-C does. One that is ignored, as under nohup, stays so."""
    heeded = {one for one in signals if signal.getsignal(one) != signal.SIG_IGN}
    earlier = {one: signal.signal(one, signal.default_int_handler) for one in heeded}
    try:
        yield
    finally:
        for one, handler in earlier.items():
            signal.signal(one, handler)
