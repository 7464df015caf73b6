"""Rule 7: a budget stands between recall and the model."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from core.evidence.findings import Source
from core.evidence.redaction import redact


def tokens(text: str) -> int:
    """An estimate on the high side. English runs at four characters a token; digits and signs cost more."""
    letters = len(re.findall(r"[A-Za-z ]", text))
    foreign = sum(not character.isascii() for character in text)
    return math.ceil(letters / 3.6 + (len(text) - letters - foreign) / 1.5 + foreign * 1.5)


@dataclass(frozen=True)
class Dossier:
    """The sources that a model is shown, by the ids that it must cite."""

    offered: Mapping[str, Source]
    left_out: Sequence[Source]

    def text(self) -> str:
        return "\n".join(_line(id, source) for id, source in self.offered.items())


def pack(rules: Sequence[Source], sources: Sequence[Source], budget: int) -> Dossier:
    """Standing rules go in first, then the rest in the order given: each once, and whole or not at all."""
    offered: dict[str, Source] = {}
    left_out: list[Source] = []
    seen: set[object] = set()
    for source in [*rules, *sources]:
        identity = source.record or " ".join(source.quote.casefold().split())
        if identity in seen:
            continue
        seen.add(identity)
        id = f"s{len(offered) + 1}"
        cost = tokens(_line(id, source)) + 2 * tokens(f'"{id}", ')  # the schema lists each id too
        if cost <= budget:
            offered[id] = source
            budget -= cost
        else:
            left_out.append(source)
    return Dossier(offered, left_out)


def _line(id: str, source: Source) -> str:
    """As JSON, so that a user's text cannot pass for part of the prompt."""
    item = {"id": id, "basis": source.basis, "where": source.where, "text": redact(source.quote)}
    return json.dumps(item, ensure_ascii=False)
