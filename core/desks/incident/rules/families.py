"""The catalogue of failure families, which is families.toml."""

import re
import tomllib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

# How much a line of each kind proves. From SHOWN upwards the trigger counts as found.
HINT, SHOWN, NAMED, CERTAIN = 1, 2, 3, 4


@dataclass(frozen=True, eq=False)
class Family:
    name: str
    title: str
    causes: str
    checks: list[str]
    example: str = ""
    pattern: str = ""
    vague: bool = False
    weight: int = 0

    @cached_property
    def shown_by(self) -> re.Pattern[str]:
        return re.compile(self.pattern.replace("\n", ""))


_CATALOGUE = tomllib.loads(Path(__file__).with_name("families.toml").read_text("utf-8"))
SYMPTOMS, TRIGGERS, STATUSES = (
    {one["name"]: Family(**one) for one in _CATALOGUE[role]} for role in ("symptom", "trigger", "status")
)
