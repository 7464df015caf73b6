"""What a person answered about a file's layout, kept for the next file with the same headings."""

from typing import Any, ClassVar, Self

from core.errors import BadInput
from core.evidence.records import Body, Standing


class SavedMapping(Body):
    kind: ClassVar[str] = "mappings"
    standing: ClassVar[Standing] = Standing.BOOK
    verbatim: ClassVar[tuple[str, ...]] = ("answers",)  # they must match the next file

    desk: str
    of: str  # the kind of import
    headings: str  # a hash
    answers: dict[str, Any]  # fields of ReadOptions

    def natural_key(self) -> str:
        return f"{self.of}/{self.headings}"

    def account(self) -> str:
        said = "; ".join(f"{name.replace('_', ' ')}: {_words(answer)}" for name, answer in self.answers.items())
        return f"How files of {self.of} with these headings are read. {said[:1].upper()}{said[1:]}."

    def labels(self) -> set[str]:
        return {self.of}

    def imported_over(self, stored: Self) -> Self:
        """Or an analyst could steer what only a manager may import."""
        raise BadInput("A mapping is changed by importing a file with other answers, and forgotten by retracting it.")


def _words(answer: Any) -> str:
    if isinstance(answer, dict):
        return ", ".join(f"{name} = {_words(value) or 'none'}" for name, value in answer.items())
    return ", ".join(answer) if isinstance(answer, list) else str(answer)
