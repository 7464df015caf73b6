"""The few ways in which a call can fail. Each message names the cause and, where there is one, the mend."""

from collections.abc import Mapping

# Memory's faults are kept as text, in reports and in its server's state, which pages show.
SEE_DOCTOR = "An administrator finds the cause in Settings, under Installation."
OTHER_HOME = "It needs a home folder that it can write to."
OTHER_MODEL = "An administrator can name a folder that holds the model's files."
OTHER_SERVER = "An administrator can run a Hindsight elsewhere, and give its address."
_COMMAND_LINE = {
    SEE_DOCTOR: "Run precedent doctor.",
    OTHER_HOME: "Set PRECEDENT_HOME to a folder that you can write to.",
    OTHER_MODEL: "Set PRECEDENT_EMBEDDING_MODEL to the full path of a folder that holds the model's files.",
    OTHER_SERVER: "Run a Hindsight elsewhere and set HINDSIGHT_API_URL to it.",
}


def with_hints(message: str, hints: Mapping[str, str] = _COMMAND_LINE) -> str:
    """A text that was worded for a page, with each mend as the command line makes it."""
    for on_a_page, command_line in hints.items():
        message = message.replace(on_a_page, command_line)
    return message


class PrecedentError(Exception):
    """Something is wrong with the installation. A mend that takes a command, a flag or a variable is given apart."""

    def __init__(self, message: str = "", command_line: str = "") -> None:
        super().__init__(f"{message} {command_line}" if command_line else message)
        self.on_a_page = message


class BadInput(PrecedentError):
    """What the user gave cannot be used. Nothing was changed."""


class Forbidden(BadInput):
    """The person has no role that allows this."""


class Ambiguous(BadInput):
    """A file reads in more than one way, and only the user knows which is meant."""

    def __init__(self, question: str, option: str, choices: Mapping[str, str]) -> None:
        flag = "--" + option.replace("_", "-")
        answers = " or ".join(f"{flag} {value} ({meaning})" for value, meaning in choices.items())
        super().__init__(question, f"Say which with {answers}.")
        self.question = question
        self.option = option
        self.choices = dict(choices)


class MemoryUnavailable(PrecedentError):
    """Hindsight could not be asked. This says nothing about whether a precedent exists."""


class ModelUnavailable(PrecedentError):
    """No model gave a usable answer."""


class WebhookOff(Forbidden):
    """The workspace has no token, or does not exist."""


class WrongToken(Forbidden):
    """The token is missing, or is not the workspace's."""
