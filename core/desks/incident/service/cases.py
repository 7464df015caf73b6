"""Alerts and logs as cases."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from core.desks.incident.case import Alert, Incident
from core.desks.incident.reading.alerts import SERVICE_LENGTH, read_alert
from core.desks.incident.reading.logs import masked
from core.errors import BadInput
from core.intake.files import Upload, tidy

MAX_FILES = 10

AlertInput = Path | Upload | str | IO[bytes]  # a str is pasted text; a path or a stream is never held whole


def read(
    alert: AlertInput, logs: Sequence[AlertInput] = (), *, service: str | None = None, encoding: str | None = None
) -> Incident:
    """An alert, with its logs in it or beside it, as a case for `answer`."""
    return with_logs(
        Incident(alert=_alert(alert, named=False, encoding=encoding)), logs, service=service, encoding=encoding
    )


def with_logs(
    case: Incident, logs: Sequence[AlertInput], *, service: str | None = None, encoding: str | None = None
) -> Incident:
    """The case with more logs, and perhaps with the name of its service."""
    if isinstance(logs, str):  # it is a sequence too, of letters
        logs = [logs]
    if len(logs) > MAX_FILES:
        raise BadInput(f"One triage takes up to {MAX_FILES} log files.")
    alert = case.alert
    for given in logs:
        alert = alert.with_logs(_alert(given, named=True, encoding=encoding))
    if service and service.strip():
        alert = alert.model_copy(update={"service": masked(service)[:SERVICE_LENGTH]})
    return case.model_copy(update={"alert": alert})


def _alert(given: AlertInput, named: bool, encoding: str | None) -> Alert:
    if isinstance(given, str):
        return read_alert("The pasted text", io.BytesIO(given.encode(errors="replace")), named)
    if isinstance(given, Upload):
        return read_alert(given.name, io.BytesIO(given.data), named, given.encoding or encoding)
    if not isinstance(given, Path):
        return read_alert(tidy(str(getattr(given, "name", "The input"))), given, named, encoding)
    try:
        with given.open("rb") as file:
            return read_alert(tidy(given.name), file, named, encoding)
    except IsADirectoryError:
        raise BadInput(f"{given} is a folder. Name a file.") from None
    except OSError as error:
        raise BadInput(f"{given} cannot be read: {error.strerror}.") from None
