"""The widgets of the Proof page: a replay that runs in the background, and what it found."""

from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path

import altair as alt
import pandas as pd
import streamlit as st

from core.engine import replays, saved_replays
from core.evidence import proof_text
from core.evidence.proof import Measured, Proof
from core.evidence.wording import some
from core.ui import charts, layout, shell
from core.ui.background import in_background
from core.ui.downloads import download
from core.ui.text import faint, notice, table

_PRECEDENTS_NAMED = 5
_LANES = ["On", "Ledger alone", "Off"]


@dataclass
class Progress:
    done: int = 0
    total: int = 0

    def advance(self, done: int, total: int) -> None:
        self.done, self.total = done, total


# They belong to the server and not to a browser, so that a reload finds a replay that is under way.
_running: dict[tuple[Path, str, str], tuple[Future[Proof], Progress]] = {}


def desk_in_address(desks: Sequence[str]) -> str | None:
    """Read once for each browser tab, since a default that moves would undo the next choice."""
    asked: str | None = st.session_state.setdefault(shell.slot("proof"), st.query_params.get("desk"))
    return asked if asked in desks else None


def start(desk: str, cases: int, runs: int) -> None:
    me, progress = shell.caller(), Progress()
    if not is_running(desk):
        _running[_which(desk)] = (
            in_background(lambda: replays.replay(me, desk, cases, runs, progress.advance)),
            progress,
        )


def is_running(desk: str) -> bool:
    replay, _ = _running.get(_which(desk), (None, None))
    return bool(replay and not replay.done())


def outcome(desk: str) -> None:
    """The replay that is under way, or else the last one that was saved."""
    if running := _running.get(_which(desk)):
        replay, progress = running
        if not replay.done():
            _await(replay, progress)
            return
        _running.pop(_which(desk), None)
        if not (proof := replay.result()).cases:
            notice("info", "\n".join(proof.notes))
            return
    if saved := saved_replays.last_replay(shell.caller(), desk):
        _show(saved)
    else:
        faint("This desk has not been replayed yet. Press Replay, and the result is kept here.")


@st.fragment(run_every="1s")
def _await(replay: Future[Proof], progress: Progress) -> None:
    if replay.done():
        st.rerun()
    text = f"Replayed {progress.done:,} of {progress.total:,} cases. You can leave this page."
    st.progress(progress.done / (progress.total or 1), text if progress.total else "Starting.")


def _show(proof: Proof) -> None:
    notice("warning" if proof.synthetic else "info", "\n".join([proof_text.headline(proof), *proof.notes]))
    faint(proof_text.when(proof))
    layout.section("What Hindsight adds")
    notice("info", "\n".join(proof_text.on_hindsight(proof)))
    table(proof_text.HINDSIGHT_HEADER, proof_text.hindsight_rows(proof), stacked=True)
    faint(proof.hindsight_job)
    layout.section("What memory adds as a whole")
    none = "Memory had something for none of these cases."
    table(proof_text.HEADER, proof_text.rows(proof, control=False), none, stacked=True)
    faint(proof.method)
    charted = [measure for measure in proof.measures if len(measure.curve) > 1]
    if charted:
        layout.section("Learning curve")
        for cell, measure in layout.grid(charted, 2):
            with cell:
                _curve(measure)
    layout.section("The control group")
    notice("error" if proof.leaks else "success", proof_text.control_line(proof))
    table(proof_text.HEADER[:-1], proof_text.rows(proof, control=True), stacked=True)
    layout.section("Where memory made it worse")
    worse = [
        (f"{case.day}", case.title, proof_text.worsened(proof, case), some(case.precedents, _PRECEDENTS_NAMED))
        for case in proof.made_worse
    ]
    table(["When", "Case", "What was worse", "Its precedents"], worse, "In none of these cases.")
    faint(" ".join(proof_text.costs(proof)))
    download(
        "Every case, as JSON", lambda: proof.model_dump_json(indent=2), f"replay-{proof.desk}.json", "application/json"
    )


def _curve(measure: Measured) -> None:
    points = pd.DataFrame(
        {"Cases replayed": point.cases, "Memory": lane, "Score": value, "Until": f"{point.until}"}
        for point in measure.curve
        for lane, value in zip(_LANES, (point.on, point.ledger, point.off), strict=True)
        if value is not None
    )
    score = alt.Y("Score:Q", title="Share of cases" if measure.share else "Mean")
    chart = (
        alt.Chart(points, title=measure.title)
        .mark_line(point=True)
        .encode(
            x=alt.X("Cases replayed:Q").axis(tickMinStep=1),
            y=score.axis(format="%").scale(domain=[0, 1]) if measure.share else score,
            color=alt.Color("Memory:N")
            .scale(domain=_LANES, range=[charts.PURPLE, charts.AMBER, charts.GREY])
            .legend(symbolStrokeWidth=0),
            strokeDash=alt.StrokeDash("Memory:N").scale(domain=_LANES, range=[[1, 0], [6, 6], [2, 3]]),
            tooltip=["Until:N", "Memory:N", alt.Tooltip("Score:Q", format=".0%" if measure.share else ".2f")],
        )
    )
    charts.draw(chart, 340)


def _which(desk: str) -> tuple[Path, str, str]:
    me = shell.caller()
    return me.services.settings.home, me.workspace.casefold(), desk
