"""Importing a desk's history: the kind, its template, the files, and one press for all that are ready."""

from typing import Any

import streamlit as st

from core.engine import imports, kinds
from core.engine.contract import load_desk
from core.engine.registry import listing
from core.errors import PrecedentError
from core.evidence.wording import counted
from core.intake.files import Upload
from core.intake.importers import Batch, Importer
from core.intake.options import ReadOptions
from core.ui import layout, shell
from core.ui.downloads import download
from core.ui.imports.files import File
from core.ui.imports.flow import not_ready, review
from core.ui.text import faint, table


def importable(desk: str) -> list[str]:
    me = shell.caller()
    allowed = imports.importable(me)
    return [kind for kind in listing(desk).imports if kind in allowed] + (["rules"] if me.may("manager", desk) else [])


def imported() -> set[str]:
    """The ids of the chosen files that are in already."""
    ids: set[str] = st.session_state.setdefault(shell.slot("imported"), set())
    return ids


def import_history(desk: str, wanted: str | None = None) -> None:
    offered = importable(desk)
    usual = wanted if wanted and wanted in offered else offered[0]
    kind = st.pills("What to import", offered, default=usual, required=True, format_func=str.capitalize) or usual
    importer = kinds.importer(kind)
    _describe(importer)

    def preview(upload: Upload, options: ReadOptions) -> tuple[Batch, str]:
        batch, change = imports.preview_import(shell.caller(), kind, upload, options)
        left_out = f" Left out: {counted(len(batch.bad_rows), 'row')}." if batch.bad_rows else ""
        return batch, f"Importing would give: {change.sentence()}.{left_out}"

    label = "CSV, TSV, Excel, JSON or JSON Lines" if importer.columns else "Text files"
    emptied = shell.slot("emptied", desk, kind)  # a box is emptied by giving it another key
    box = shell.slot("files", desk, kind, st.session_state.get(emptied, 0))
    chosen = st.file_uploader(label, accept_multiple_files=True, key=box)
    uploads = {file.file_id: shell.uploaded(file) for file in chosen if file.file_id not in imported()}
    files = review(desk, kind, uploads, preview, desk=desk, **(_choices(desk, kind) if uploads else {}))
    if files and _pressed(files):
        _import(kind, files)
        if imported() >= uploads.keys():
            st.session_state[emptied] = st.session_state.get(emptied, 0) + 1
        st.rerun()


def _describe(importer: Importer) -> None:
    template = importer.template()
    with layout.row():
        st.markdown(importer.about)
        download("Template", template.data, template.name)
    if importer.columns:
        rows = [
            (column.name, "required" if column.required else "", ", ".join(column.choices) or column.type, column.help)
            for column in importer.columns
        ]
        with st.expander("The columns"):
            table(["Column", "", "Holds", "Note"], rows)


def _choices(desk: str, kind: str) -> dict[str, Any]:
    offered = load_desk(desk).import_choices.get(kind, list)()
    return {
        one.option: cell.selectbox(one.label, one.choices, None, one.choices.__getitem__, placeholder=one.placeholder)
        for one, cell in zip(offered, st.columns(len(offered)) if offered else (), strict=True)
    }


def _pressed(files: list[File]) -> bool:
    ready = sum(not file.obstacle for file in files)
    with layout.row():
        label = f"Import {counted(ready, 'file')}" if ready and files[1:] else "Import"
        pressed = st.button(label, type="primary", key="import_files", disabled=not ready)
        faint(not_ready(files) or ("" if files[1:] else files[0].seen.outcome))
    return pressed


def _import(kind: str, files: list[File]) -> None:
    """Each file is all or nothing by itself."""
    me, done, lines, failed = shell.caller(), imported(), [], False
    with st.spinner("Importing"):
        for file in (file for file in files if not file.obstacle):
            try:
                result = imports.import_file(me, kind, file.upload, file.seen.used)
            except PrecedentError as error:
                lines.append(f"{file.upload.name} was not imported. {error.on_a_page}")
                failed = True
            else:
                done.add(file.id)
                later = [note for note in result.notes if note not in file.seen.batch.notes]
                lines.append(" ".join([f"{result.file}: {result.sentence()}.", *later]))
        if waiting := not_ready(files):
            lines.append(f"Not imported: {waiting}")
        shell.tell("\n".join(lines), "error" if failed else "success")
