"""Puts any server's cosines on one scale, so that a desk's floor means the same with every embedding model.

Unrelated texts score about 0.1 with one model and 0.75 with another. Each server is therefore shown the
same invented pairs once, and its scores are mapped linearly onto what the default model gives them.
"""

import contextlib
import uuid
from pathlib import Path
from statistics import fmean

from pydantic import BaseModel, ValidationError

from core.errors import MemoryUnavailable
from core.evidence.digests import digest
from core.memory.banks import Bank, Document
from core.memory.status import Endpoint
from core.settings import write_private

PAIRS = [
    ("appointment booking reminders hair salons", "online scheduling barbers beauty studios"),
    ("soil moisture sensors irrigation farms", "crop watering monitors orchards growers"),
    ("contract review law firms", "legal document drafting analysis lawyers"),
    ("invoice factoring small suppliers", "working capital advances unpaid bills vendors"),
    ("video tutoring maths pupils", "online lessons algebra school students"),
    ("warehouse picking robots", "autonomous machines order fulfilment centres"),
    ("phishing training employees", "email attack simulation security awareness staff"),
    ("rooftop solar panels homeowners", "residential photovoltaic installation financing"),
    ("remote therapy anxiety patients", "mental health counselling video calls"),
    ("used car marketplace buyers", "second hand vehicles sold online delivered"),
]
_LEAST_CONTRAST = 0.02


class Scale(BaseModel):
    unrelated: float
    related: float

    def standard(self, cosine: float) -> float:
        place = (cosine - self.unrelated) / (self.related - self.unrelated)
        return max(0, STANDARD.unrelated + place * (STANDARD.related - STANDARD.unrelated))


STANDARD = Scale(unrelated=0.082, related=0.522)  # Xenova/all-MiniLM-L6-v2; a test measures it again


def scale_of(endpoint: Endpoint, folder: Path, timeout: float, afresh: bool = False) -> Scale:
    path = folder / f"scale-{digest(endpoint.identity, 16)}.json"
    if not afresh:
        with contextlib.suppress(OSError, ValidationError):
            return Scale.model_validate_json(path.read_bytes())
    scale = measure(endpoint, timeout)
    write_private(path, scale.model_dump_json())
    return scale


def measure(endpoint: Endpoint, timeout: float) -> Scale:
    bank = Bank(endpoint, f"precedent-scale-{uuid.uuid4()}", timeout)
    bank.create()
    try:
        bank.write([Document(str(n), text, ["scale"]) for n, (_, text) in enumerate(PAIRS)])
        answers = bank.recall([query for query, _ in PAIRS], ["scale"])
    finally:
        with contextlib.suppress(MemoryUnavailable):
            bank.delete()
    numbers = range(len(PAIRS))
    scale = Scale(
        unrelated=fmean(answers[q].get(str(d), 0) for q in numbers for d in numbers if q != d),
        related=fmean(answers[n].get(str(n), 0) for n in numbers),
    )
    if scale.related - scale.unrelated < _LEAST_CONTRAST:
        raise MemoryUnavailable(
            "This Hindsight's scores do not tell related texts from unrelated ones. It must be version 1.2 "
            "or later, with a working embedding model."
        )
    return scale
