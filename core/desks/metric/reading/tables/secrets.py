"""A table's text with its secrets masked, before a copy of it is kept or a report names its values."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from core.desks.metric.reading.sql import literal, quote
from core.desks.metric.reading.tables.scratch import converter
from core.evidence.redaction import HINTS, SHORTEST, names_a_secret, redact_under

_SUSPECT = "|".join([*map(re.escape, HINTS), r"\d{4}[ -]\d{4}[ -]\d{4}"])


def without_secrets(path: Path, headings: Mapping[str, str], target: Path) -> Path:
    """The Parquet file itself, or its masked copy at `target`. `headings` names each column of text.

    Masked values are numbered, so that those which differed still count, and group, apart.
    """
    file, masks = f"read_parquet({literal(path)}, hive_partitioning = false)", list[str]()
    with converter() as database:
        for column, heading in headings.items():
            cell = f"CAST({quote(column)} AS VARCHAR)"
            suspect = f"length({cell}) >= {SHORTEST} AND regexp_matches(lower({cell}), {literal(_SUSPECT)})"
            if names_a_secret(heading):  # a count, as of forgotten passwords, is none
                suspect = f"length({cell}) > 12 OR TRY_CAST({cell} AS DOUBLE) IS NULL"
            query = f"FROM (SELECT DISTINCT {quote(column)} FROM {file}) SELECT {cell} WHERE {suspect} ORDER BY 1"
            values = [value for (value,) in database.execute(query).fetchall() if value]
            changed = [(value, clean) for value in values if (clean := redact_under(heading, value)) != value]
            if changed:
                pairs = [{"was": value, "now": f"{clean} #{n}"} for n, (value, clean) in enumerate(changed, 1)]
                shape = literal('[{"was": "VARCHAR", "now": "VARCHAR"}]')
                name = f"masks{len(masks)}"
                database.execute(
                    f"CREATE TEMP TABLE {name} AS SELECT unnest(from_json(?, {shape}), recursive := true)",
                    [json.dumps(pairs)],
                )
                given = f"CAST(given.{quote(column)} AS VARCHAR)"
                masks.append(f"coalesce((SELECT now FROM {name} WHERE was = {given}), {given}) AS {quote(column)}")
        if not masks:
            return path
        numbered = f'(SELECT *, row_number() OVER () AS "row of the file" FROM {file}) AS given'
        query = f'SELECT * EXCLUDE ("row of the file") REPLACE ({", ".join(masks)}) FROM {numbered}'
        database.execute(f'COPY ({query} ORDER BY "row of the file") TO {literal(target)} (FORMAT parquet)')
    return target
