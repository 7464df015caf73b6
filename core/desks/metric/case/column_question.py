"""The question about a column that only a person can answer."""

from collections.abc import Mapping

from core.errors import Ambiguous, BadInput


class ColumnQuestion(Ambiguous):
    """`answers` are remembered for the column. `choices` are the values of an option that settles one run."""

    def __init__(
        self, question: str, column: str, answers: Mapping[str, str], option: str, choices: Mapping[str, str]
    ) -> None:
        super().__init__(question, option, choices)
        self.column, self.answers = column, dict(answers)
        hint = " or ".join(f'--column "{column}={answer}" ({meaning})' for answer, meaning in answers.items())
        now = " or ".join(f"--{option} {value} ({meaning})" for value, meaning in choices.items())
        BadInput.__init__(self, question, f"Say which, once, with {hint}. For this run alone, give {now}.")
