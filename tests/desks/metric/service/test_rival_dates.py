"""Of two columns of dates in different months, the first is not taken unasked."""

import pandas as pd
import pytest

from core import api
from core.errors import Ambiguous
from tests.support.commands import precedent

DAYS = pd.date_range("2025-01-01", "2025-04-30")


def tickets(first="published", later=45, every=1):
    rows = pd.DataFrame(
        {first: DAYS + pd.Timedelta(days=later), "opened": DAYS, "tickets": DAYS.month * (DAYS.day % 7)}
    )
    rows.loc[rows.index % every > 0, "opened"] = None
    return rows.to_csv(index=False)


def test_it_is_asked_once_and_the_answer_can_be_changed(tmp_path):
    (file := tmp_path / "t.csv").write_text(tickets())
    ask = ("metric", file, "--period", "2025-04", "--measure", "sum", "--no-memory", "--json")
    asked = precedent(*ask)
    assert asked.status == 2 and '--column "opened=date"' in asked.err
    by_opened, by_published = (
        precedent(*ask, "--date", name).json["details"]["current"] for name in ("opened", "published")
    )
    assert by_opened == 4 * sum(day % 7 for day in range(1, 31)) != by_published
    assert precedent(*ask, "--column", "opened=date").json["details"]["current"] == by_opened
    assert precedent(*ask).json["details"]["current"] == by_opened
    assert precedent(*ask, "--column", "published=date").json["details"]["current"] == by_published
    assert "holds no dates" in precedent(*ask, "--column", "tickets=date").err


@pytest.mark.parametrize(
    ("table", "date"),
    [
        (tickets(later=3), "published"),
        (tickets(first="Date"), "Date"),
        (tickets(every=3), "published"),
        (tickets(first="loaded_at"), "opened"),
    ],
    ids=["days apart", "called date", "mostly blank", "a load's stamp"],
)
def test_no_question_where_the_other_column_is_no_rival(table, date):
    assert api.metric.define(api.connect(), api.Upload("t.csv", table.encode())).date == date


def test_a_program_is_given_the_choices():
    with pytest.raises(Ambiguous) as asked:
        api.metric.define(api.connect(), api.Upload("t.csv", tickets().encode()))
    assert (asked.value.option, list(asked.value.choices)) == ("date", ["published", "opened"])
