"""How well printed invoices and scans are read. FOLDER holds them, with a labels.json.

--requests saves what the product would send to a model, as FILE-N.json. --replies plays back files of the same names,
each holding the JSON that the request's schema asks for.
"""

import argparse
import json
import os
import sys
import tempfile
from collections import Counter
from decimal import Decimal
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parents[1]))

from core import api
from core.desks.ap.reading.files import read_invoice
from core.desks.ap.records.printed import DraftInvoice
from core.desks.ap.service.model_reading import by_model
from core.errors import BadInput
from core.evidence.records import bare_name
from core.intake.files import Upload
from core.llm.model import Spent
from core.llm.reader import Reader
from tests.support.servers import ScriptedModel, completion

FIELDS = ("kind", "number", "date", "vendor", "currency", "net", "tax", "payable")


def is_right(field: str, value: str, wanted: Any) -> bool:
    choices = [one for one in (wanted if isinstance(wanted, list) else [wanted]) if one is not None]
    if field in ("net", "tax", "payable") and value:
        return abs(Decimal(value)) in [abs(Decimal(one)) for one in choices] or not (choices or Decimal(value))
    if field == "tax":
        return not any(map(Decimal, choices))
    same = bare_name if field == "vendor" else str
    return same(value) in map(same, choices)


def with_model(draft: DraftInvoice, name: str, requests: Path | None, replies: Path | None) -> DraftInvoice:
    with ScriptedModel() as server, tempfile.TemporaryDirectory() as home:

        def answer(request: Any) -> Any:
            file = f"{name}-{len(server.requests)}.json"
            if requests:
                requests.mkdir(parents=True, exist_ok=True)
                (requests / file).write_text(json.dumps(request.body, indent=1, ensure_ascii=False), "utf-8")
            nothing = {"kind": "other", "payment": "transfer", "items": []}
            if replies and not (replies / file).is_file():
                print(f"{file} is not among the replies, so that part counts as not read by the model.")
            return completion((replies / file).read_text("utf-8") if replies else nothing)

        server.script = [answer]
        os.environ |= {"PRECEDENT_HOME": home, "PRECEDENT_LLM_URL": server.url, "PRECEDENT_LLM_MODELS": "scripted"}
        model = api.connect().services.model
        assert model
        read = by_model(draft, Reader(model, Spent(), {}), name)
    return read if replies else draft


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--requests", type=Path)
    parser.add_argument("--replies", type=Path)
    options = parser.parse_args()
    folder, counts = options.folder, Counter[str]()
    labelled = json.loads((folder / "labels.json").read_text("utf-8"))
    for label in labelled:
        try:
            found = read_invoice(Upload.of(folder / label["file"]))
        except BadInput as error:
            print(error)
            found = DraftInvoice(pages=0)
        if isinstance(found, DraftInvoice):
            if options.requests or options.replies:
                found = with_model(found, label["file"], options.requests, options.replies)
            read = {one.field: (one.value, one.status == "sure") for one in found.readings}
        else:
            read = {name: (str(getattr(found, name) or ""), True) for name in FIELDS}
        for field in FIELDS:
            (value, sure), stated = read.get(field, ("", False)), label[field] is not None
            right = is_right(field, value, label[field])
            counts.update(stated=stated, right=stated and right, sure=stated and sure, wrong=sure and not right)
            if not right and (stated or sure):
                print(f"{label['file']}: {field} {value!r}{' (SURE)' if sure else ''}, not {label[field]!r}")
    fields = counts["stated"]
    print(f"{len(labelled)} documents, {fields} labelled fields. Sure and wrong: {counts['wrong']}.")
    print(*(f"{name.capitalize()}: {counts[name]} ({counts[name] / fields:.0%})." for name in ("sure", "right")))


if __name__ == "__main__":
    main()
