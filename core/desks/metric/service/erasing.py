"""What goes with a saved metric or an investigation, and which stored tables hold an erased record's words."""

import json
from collections.abc import Collection, Iterable, Mapping
from contextlib import closing
from functools import partial
from pathlib import Path

from core.desks.metric.reading.sql import quote
from core.desks.metric.records import Investigation, SavedMetric, Scan
from core.desks.metric.service.engines import Embedded
from core.engine import answers
from core.engine.callers import Caller
from core.engine.copies import Erasing, Json, KeptFile, Related, of_kind
from core.engine.lineage import reports_named
from core.evidence.records import Body
from core.evidence.scrubbing import ERASED
from core.evidence.wording import some
from core.ledger.erasing import RecordText, Ref

_MOST_CELLS = 100_000  # different texts that are read of one column
_DATA = "Its rows are a team's own data. Erasing the saved metric that reads it deletes the table."


def _related(caller: Caller, erased: RecordText, held: Mapping[Ref, RecordText]) -> Related:
    its_own, is_metric = _tables(erased), erased.kind == SavedMetric.kind
    readers = [(text.bodies[-1]["definition"]["name"], _tables(text)) for text in of_kind(held, SavedMetric)]
    if is_metric:
        readers = [one for one in readers if one[0] != erased.bodies[-1]["definition"]["name"]]
    elif its_own:
        others = {line.id for line in answers.reports(caller, "metric")} - reports_named(erased)
        cases = {id: answers.report(caller, id).case.model_dump(mode="json") for id in sorted(others)}
        readers += [(id, _tables_in([case["metric"]])) for id, case in cases.items()]
    names = {file: name for tables in (its_own, *(tables for _, tables in readers)) for file, name in tables.items()}
    files, going = [], set()
    for path in sorted((caller.files() / "tables").glob("*.parquet")):
        name, cells = f"the table {names.get(path.name, path.name)}", partial(_cells, path)
        if path.name not in its_own:
            files.append(KeptFile(path, name, _DATA, cells))
        elif needing := [reader for reader, tables in readers if path.name in tables]:
            files.append(KeptFile(path, name, f"It is still read by {some(needing, 5)}."))
        else:
            files.append(KeptFile(path, name, texts=cells))
            going.add(path.name)
    if not is_metric:
        return Related(files=files)
    called = {body["definition"]["name"] for body in erased.bodies}

    def is_its_case(case: Json) -> bool:
        return case["metric"].get("name") in called or bool(going & _tables_in([case["metric"]]).keys())

    return Related(parts=[(Scan.kind, erased.key)], files=files, is_its_case=is_its_case)


def _tables(text: RecordText) -> dict[str, str]:
    if text.kind == SavedMetric.kind:
        return _tables_in(body["definition"] for body in text.bodies)
    cases = [body.get("case") for body in text.bodies] if text.kind == Investigation.kind else []
    return _tables_in(json.loads(case)["metric"] for case in cases if case)


def _tables_in(definitions: Iterable[Json]) -> dict[str, str]:
    """By its file's name, what each is called."""
    tables = (table for one in definitions for table in (one["table"], *one.get("links", {}).values()))
    return {Path(table["path"]).name: table["name"] for table in tables if table.get("path")}


def _cells(path: Path, words: Collection[str] | None) -> list[str]:
    if words is not None and not words:
        return []
    pattern = r"\pL{3}" if words is None else "|".join(words)  # they hold only letters and digits
    with closing(Embedded("kept", path)) as table:
        columns = [quote(name) for name, kind in table.columns("kept").items() if kind == "text"]
        queries = (
            f"SELECT DISTINCT {column} FROM kept WHERE regexp_matches(lower({column}::VARCHAR), '{pattern}') "
            f"LIMIT {_MOST_CELLS}"
            for column in columns
        )
        return [str(cell) for query in queries for (cell,) in table.run(query)]


def _tidy(body: Body) -> Body:
    """What is left of a case cannot be asked again."""
    return body.model_copy(update={"case": ""}) if isinstance(body, Investigation) and ERASED in body.case else body


ERASING = Erasing(from_the_case={Investigation.kind: ("case",)}, related=_related, tidy=_tidy)
