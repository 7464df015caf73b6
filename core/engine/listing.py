"""What is known of a desk without importing its libraries."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Listing:
    """It stands as LISTING in core/desks/NAME/__init__.py. The desk's page is pages/NAME.py."""

    name: str
    place: int  # in the navigation
    title: str
    icon: str
    command: str  # one to try on the demo, in which {examples} is the folder of the desk's examples
    purpose: str
    tour: str  # what to look for when the demo's prepared case is answered with memory and without
    commands: Mapping[str, str]  # those in its cli, each with its line of help, so that --help imports no desk
    imports: tuple[str, ...]  # the kinds of record that make its history
    other_kinds: tuple[str, ...] = ()  # those that the desk itself keeps
    shared_kinds: tuple[str, ...] = ()  # those of core.evidence that it reads and another desk keeps
    managers_books: tuple[str, ...] = ()  # the imported books that only a manager may change
    # Nothing can wait at the desk, but for readings in reports, without a record of one of these kinds whose label
    # starts so. Home then need not import it. Where none are named, any record of the desk will do.
    waits_in: tuple[tuple[str, str], ...] = ()
    keeps_a_queue: bool = False  # then its cases are counted by `arrivals` and `cleared` in its service/throughput.py

    def example(self, seeds: Path) -> str:
        return self.command.replace("{examples}", shlex.quote(str(seeds / self.name / "examples")))
