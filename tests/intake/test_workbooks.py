import io
import zipfile
from decimal import Decimal
from pathlib import Path
from struct import pack

import openpyxl
import pytest
import xlsxwriter

from core import api
from core.desks.metric.reading.tables.frame import read_frame
from core.errors import BadInput
from core.intake.files import Upload
from core.intake.options import ReadOptions
from core.intake.sheets import BrokenCell, Percent, read_sheets
from core.intake.workbooks.marks import address, is_percent


def workbook(rows, merged=(), hidden=(), formats=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    for row in hidden:
        book.active.row_dimensions[row].hidden = True
    for cell, code in formats:
        book.active[cell].number_format = code
    book.save(data := io.BytesIO())
    return Upload("a.xlsx", data.getvalue())


ORDERS = [["Orders"], [], ["vendor", "tax", "total"], ["Acme", 0.19, "#DIV/0!"], [None, 0.19, 7], ["Bolt", 0, 5]]


def xlsx():
    return workbook(ORDERS, ["A1:C2", "A4:A5"], [6], [("B4", "0.0%"), ("B5", '0.00"%"')])


def xls():
    """The same invented orders, written by xlwt."""
    return Upload.of(Path(__file__).with_name("orders.xls"))


def ods():
    def cell(value, more="", kind="float"):
        typed = '"string"' if isinstance(value, str) else f'"{kind}" office:value="{value}"'
        return f"<table:table-cell office:value-type={typed} {more}><text:p>{value}</text:p></table:table-cell>"

    tall, covered = 'table:number-rows-spanned="2"', "<table:covered-table-cell/>"
    error = cell("#DIV/0!", 'table:formula="of:=1/0" calcext:value-type="error"')
    rows = [
        ("", cell("Orders", tall)),
        ("", covered),
        ("", "".join(map(cell, ORDERS[2]))),
        ("", cell("Acme", tall) + cell(0.19, kind="percentage") + error),
        ("", covered + cell(0.19) + cell(7)),
        ('table:visibility="filter"', "".join(map(cell, ORDERS[5]))),
        ('table:number-rows-repeated="1048570"', '<table:table-cell table:number-columns-repeated="1024"/>'),
    ]
    spaces = [f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text")]
    spaces.append('xmlns:calcext="urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"')
    body = "".join(f"<table:table-row {about}>{cells}</table:table-row>" for about, cells in rows)
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {" ".join(spaces)}><table:table table:name="Orders">{body}</table:table>'
            "</office:document-content>",
        )
    return Upload("a.ods", data.getvalue())


def xlsb():
    def record(kind, data=b""):
        return bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(data)]) + data

    def text(words):
        return pack("<I", len(words)) + words.encode("utf-16-le")

    def cell(row, column, value):
        place = pack("<II", column, (row, column) == (3, 1))
        if value == "#DIV/0!":
            return record(3, place + b"\x07")
        return record(6, place + text(value)) if isinstance(value, str) else record(5, place + pack("<d", value))

    sheet = record(148, pack("<4I", 0, 5, 0, 2)) + record(145)
    for row, values in enumerate(ORDERS):
        sheet += record(0, pack("<I7xB5x", row, 0x10 * (row == 5)))
        sheet += b"".join(cell(row, column, value) for column, value in enumerate(values) if value is not None)
    styles = [record(47, pack("<HH12x", 0, format)) for format in (0, 10)]
    parts = {
        "workbook.bin": record(156, bytes(8) + text("r1") + text("Orders")) + record(144) + record(132),
        "_rels/workbook.bin.rels": '<Relationships><Relationship Id="r1" Target="worksheets/1.bin"/></Relationships>',
        "styles.bin": record(617, pack("<I", 2)) + b"".join(styles),
        "worksheets/1.bin": sheet + record(146) + record(176, pack("<4I", 3, 4, 0, 0)),
    }
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, part in parts.items():
            archive.writestr(f"xl/{name}", part)
    return Upload("a.xlsb", data.getvalue())


def rows_of(upload):
    return {row.number: row for row in read_sheets(upload)[0].rows}


@pytest.mark.parametrize("saved", [xlsx, xls, ods, xlsb])
def test_a_workbook_is_read_as_it_shows(saved):
    rows = rows_of(saved())
    assert {number: row.cells for number, row in rows.items()} == {
        1: ["Orders"],
        3: ["vendor", "tax", "total"],
        4: ["Acme", Decimal("0.19"), BrokenCell("C4", "#DIV/0!")],
        5: ["Acme", Decimal("0.19"), 7],
        6: ["Bolt", 0, 5],
    }
    assert [number for number, row in rows.items() if row.hidden] == [6]
    assert [type(rows[number].cells[1]) for number in (4, 5)] == [Percent, Decimal]


def test_a_formula_with_no_stored_value_is_broken():
    assert (
        rows_of(workbook([["a", 1, "=B1*2"]]))[1].cells[2].fault.startswith("cell C1 is a formula with no stored value")
    )


@pytest.mark.parametrize(("stored", "read"), [((), BrokenCell("B1")), ((5,), 5)])
def test_a_zero_that_only_stands_in_for_a_formula_s_value_is_broken(stored, read):
    with xlsxwriter.Workbook(data := io.BytesIO(), {"in_memory": True}) as book:
        book.add_worksheet().write_formula("B1", "=2+3", None, *stored)
    assert rows_of(Upload("a.xlsx", data.getvalue()))[1].cells == ["", read]


def test_a_formula_that_came_to_no_text_is_blank():
    source = zipfile.ZipFile(io.BytesIO(workbook([["a", '=""']]).data))
    with source, zipfile.ZipFile(data := io.BytesIO(), "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b'<c r="B1"', b'<c r="B1" t="str"'))
    assert rows_of(Upload("a.xlsx", data.getvalue()))[1].cells == ["a"]


def test_cells_are_named_and_formats_read_as_a_spreadsheet_does():
    assert [address(0, n) for n in (0, 25, 26, 701, 702)] == ["A1", "Z1", "AA1", "ZZ1", "AAA1"]
    assert [is_percent(code) for code in ("0%", "[Red]0.0%", "0\\%", '0" %"', "0_%")] == [True, True] + [False] * 3


def test_a_metric_s_workbook_fills_merged_cells_tells_of_hidden_rows_and_refuses_errors_where_read():
    import pandas

    rows = [["Sales"], ["day", "region", "sales", "margin"], ["2026-01-05", "North", 10, 1]]
    rows += [[None, "South", 20, "#REF!"], ["2026-01-06", "North", 30, 2], ["2026-01-06", "South", 5, 2]]
    rows += [["Total", None, "=SUM(C3:C6)"]]
    frame = read_frame(workbook(rows, ["A1:D1", "A3:A4"], [5]), ReadOptions(hidden_rows="read"))
    table = pandas.read_parquet(frame.requiring(["sales"], ["day"], ["region"]).path)
    assert list(table.groupby("day").sales.sum()) == [30, 35]
    assert "Counted, though hidden in the sheet: row 5." in frame.notes
    with pytest.raises(BadInput, match="column margin: cell D4 holds the error #REF!"):
        frame.requiring(["margin"], ["day"])


def test_a_metric_does_not_add_a_merged_figure_twice():
    rows = [["day", "year", "units", "price", "sales"], ["2026-01-05", 2026, 2, 5, 25], ["2026-01-06", None, 3]]
    rows += [["2026-01-07", None, 4, 6, 24]]
    me, file = api.connect(), workbook(rows, ["B2:B4", "D2:D3", "E2:E3"])
    with pytest.raises(BadInput, match="row 3, column sales: this figure is merged"):
        api.metric.define(me, file, api.metric.Spec(value="sales", date="day", measure="sum"))
    assert api.metric.define(me, file, api.metric.Spec(value="units*price", date="day", by=("year",))).by == ("year",)
