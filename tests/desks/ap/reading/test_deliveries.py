import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import api
from core.desks.ap.reading.deliveries import told_apart
from core.desks.ap.records.books import Receipt
from core.errors import Ambiguous
from core.evidence.records import Draft, Record
from tests.support.files import table


def load(name, *rows, **options):
    """Each row is a line, a quantity, and perhaps an id and a status."""
    cells = [[*row.split(","), "", ""][:4] for row in rows]
    lines = ["order,received_on,line,quantity,id,status", *(",".join(["P1", "2026-03-16", *row]) for row in cells)]
    return api.import_file(api.connect(), "receipts", table("\n".join(lines), name), api.ReadOptions(**options))


def arrived():
    return sorted(f"{record.body.line},{record.body.accepted}" for record in api.records(api.connect(), "receipts"))


@pytest.mark.parametrize(
    ("name", "row", "answer", "expected"),
    [
        ("noon.csv", "1,4", "further", ["1,4", "1,6"]),
        ("morning.csv", "1,4", "further", ["1,4", "1,6"]),
        ("noon.csv", "1,4", "same", ["1,4"]),
        ("noon.csv", "1,6", "further", ["1,6", "1,6"]),
        ("noon.csv", "1,6", "same", ["1,6"]),
        ("noon.csv", "1,6,G7", "further", ["1,6", "1,6"]),
        ("noon.csv", "1,6,G7", "same", ["1,6"]),
        ("noon.csv", "1,4,G7", "further", ["1,4", "1,6"]),
        ("noon.csv", "1,4,G7", "same", ["1,4"]),
    ],
)
def test_a_second_receipt_of_a_line_and_day_is_asked_about_and_never_doubled(name, row, answer, expected):
    load("morning.csv", "1,6")
    with pytest.raises(Ambiguous, match="for order P1, where 6 are on record"):
        load(name, row)
    assert arrived() == ["1,6"]
    for _ in range(2):
        load(name, row, same_day=answer)
        assert arrived() == expected


@pytest.mark.parametrize(
    ("first", "name", "second", "expected"),
    [
        (["1,6", "1,6"], "a.csv", ["1,6", "1,6"], ["1,6", "1,6"]),
        (["1,6", "2,3"], "b.csv", ["1,4", "2,3", "1,6"], ["1,4", "1,6", "2,3"]),
        (["1,6", "2,3", "3,1"], "a.csv", ["1,5", "2,3", "3,1"], ["1,5", "2,3", "3,1"]),
        (["1,6", "2,3"], "b.csv", ["1,6,G1", "2,3,G1"], ["1,6", "2,3"]),
        (["1,6,G1", "2,3,G1"], "b.csv", ["1,6", "2,3"], ["1,6", "2,3"]),
        (["1,6,G1", "2,3"], "a.csv", ["1,6,G1", "2,3"], ["1,6", "2,3"]),
        (["1,6,G1"], "b.csv", ["1,6,G2"], ["1,6", "1,6"]),
        (["1,6"], "b.csv", ["1,-2"], ["1,-2", "1,6"]),
        (["1,6,,pending"], "b.csv", ["1,4"], ["1,4"]),
    ],
)
def test_what_the_files_prove_is_not_asked(first, name, second, expected):
    load("a.csv", *first)
    for _ in range(2):
        load(name, *second)
        assert arrived() == expected


def export(rows, **options):
    upload = table("order,line,item,received_on,quantity\n" + "\n".join(f"P1,{row}" for row in rows.split()), "a.csv")
    api.import_file(api.connect(), "receipts", upload, api.ReadOptions(**options))
    return sum(record.body.accepted for record in api.records(api.connect(), "receipts"))


OTHERS = "2,,2026-03-01,1 3,,2026-03-20,1"


@pytest.mark.parametrize("answer", ["same", "further"])
@pytest.mark.parametrize(
    ("first", "second", "same", "further"),
    [
        (f"{OTHERS} 1,,2026-03-16,6", f"{OTHERS} 1,,2026-03-17,6", 8, 14),
        (f"{OTHERS} 1,,2026-02-27,6", f"{OTHERS} 1,,2026-03-02,5", 7, 13),
        ("1,,,6", "1,,2026-03-16,6", 6, 12),
        ("1,,2026-03-16,6", ",Anvil,2026-03-16,6", 6, 12),
        (f"{OTHERS} 1,,2026-03-16,4 1,,2026-03-16,2", f"{OTHERS} 1,,2026-03-16,6", 8, 14),
        (f"{OTHERS} 1,,2026-03-16,-2", f"{OTHERS} 1,,2026-03-16,-1", 1, -1),
    ],
)
def test_a_re_export_never_raises_what_arrived_by_a_guess(first, second, same, further, answer):
    export(first)
    with pytest.raises(Ambiguous):
        export(second)
    assert export(second, same_day=answer) == export(second) == (same if answer == "same" else further)


def test_a_standing_delivery_in_weekly_or_overlapping_files_is_not_asked_about():
    for days in ([2], [9], [9, 16], [16, 23]):
        total = export(" ".join(f"{line},,2026-03-{day:02},6" for day in days for line in (1, 2)))
    assert total == 48


def test_undated_receipts_that_differ_from_the_last_file_of_that_name_are_asked_about():
    def week(last, **options):
        upload = table(f"order,line,quantity\nP1,1,6\nP1,2,3\nP1,3,{last}", "week.csv")
        api.import_file(api.connect(), "receipts", upload, api.ReadOptions(**options))

    week(1)
    with pytest.raises(Ambiguous):
        week(2)
    week(2, same_day="further")
    week(2)
    assert arrived() == ["1,6", "1,6", "2,3", "2,3", "3,1", "3,2"]


def test_undoing_a_further_delivery_leaves_the_first_and_a_correction_outlasts_its_file():
    me = api.connect()
    load("morning.csv", "1,6", "2,3")
    api.undo_import(me, load("noon.csv", "1,6", same_day="further").id)
    api.correct(me, "receipts", "P1/1/2026-03-16/1", {"quantity": 5}, "miscounted")
    assert load("morning.csv", "1,6", "2,3").unchanged == 2
    assert arrived() == ["1,5", "2,3"]


@settings(max_examples=60)
@given(*[st.lists(st.tuples(st.sampled_from("12"), st.integers(1, 3)), max_size=4)] * 2)
def test_each_row_gets_a_key_of_its_own_and_further_deliveries_from_another_file_lower_nothing(first, second):
    def placed(rows, stored, name):
        bodies = [Receipt(order="P1", line=line, quantity=quantity) for line, quantity in rows]
        drafts = [Draft(body.natural_key(), body, f"{name} {row}") for row, body in enumerate(bodies)]
        return told_apart(drafts, stored, api.ReadOptions(same_day="further"))

    stored = {d.key: Record(d.key, d.body, 1, None, "", d.source) for d in placed(first, [], "a")}
    later = placed(second, list(stored.values()), "b")
    assert (len(stored), len({draft.key for draft in later})) == (len(first), len(second))
    assert all(stored[draft.key].body == draft.body for draft in later if draft.key in stored)
