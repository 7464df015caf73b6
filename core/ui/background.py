"""Work in a thread of its own, so that a rerun neither repeats nor loses it."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


def in_background(work: Callable[[], T]) -> Future[T]:
    """Unlike a pool's thread, this one never keeps the dashboard from ending."""
    result: Future[T] = Future()

    def run() -> None:
        try:
            result.set_result(work())
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=run, name="background", daemon=True).start()
    return result


def finished(value: T) -> Future[T]:
    result: Future[T] = Future()
    result.set_result(value)
    return result
