"""The whole installation into one file, and back."""

import filecmp
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime
from pathlib import Path

import sqlalchemy as sa
from pydantic import BaseModel

from core.errors import BadInput, PrecedentError
from core.ledger import backup_file
from core.ledger.backup_file import FILES, LEDGER, Manifest
from core.ledger.backup_tables import MADE_BY_LOOKING, copy_tables, holds_data
from core.ledger.database import Database
from core.ledger.schema import workspaces
from core.ledger.scratch import scratch_folder


class BackupContents(BaseModel):
    file: Path
    made_at: datetime
    workspaces: list[str]
    records: int
    reports: int
    files: int


def write_backup(database: Database, home: Path, file: Path) -> BackupContents:
    """The ledger is copied first, so every file that it names was there before the files are listed."""
    _check_destination(home, file)
    if not database.exists:
        raise BadInput(f"There is no ledger at {database.place} to back up.", "Check PRECEDENT_HOME.")
    with _scratch(file.parent, f"{file} could not be written") as folder:
        with closing(Database(folder)) as copy, database.snapshot() as source, copy.write() as target:
            counts, names = copy_tables(source, target), _names(source)
        found = sorted(path for path in (home / FILES).rglob("*") if path.is_file() and not path.is_symlink())
        members = {LEDGER: folder / LEDGER} | {path.relative_to(home).as_posix(): path for path in found}
        packed = folder / "packed"
        packed.touch(mode=0o600)
        with packed.open("wb") as out:
            manifest = backup_file.pack(out, members)
        _place(packed, file)
    return _contents(file, manifest, names, counts)


def restore_backup(database: Database, home: Path, file: Path) -> BackupContents:
    """All or nothing. Memory is told nothing here: each workspace gets a new bank, which is yet to be filled."""
    manifest = backup_file.read_manifest(file)
    if database.exists:
        with database.read() as connection:
            _refuse_to_overwrite(database, connection)
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with _scratch(home, f"Nothing was restored into {home}") as folder, closing(Database(folder)) as stored:
        backup_file.unpack(file, manifest, folder)
        if stored.damage():  # opening it has taken it through the migrations
            raise backup_file.damaged(file)
        # A file that is the same already was left by a restore that was killed.
        new = [name for name in manifest.sha256 if name != LEDGER and not _in_place(folder / name, home / name)]
        with ExitStack() as undo:
            with stored.snapshot() as source, database.write() as target:
                _refuse_to_overwrite(database, target)
                for table in MADE_BY_LOOKING:
                    target.execute(table.delete())
                counts, names = copy_tables(source, target), _names(source)
                target.execute(workspaces.update().values(indexed_in=None, restored_as=secrets.token_hex(4)))
                for name in new:
                    undo.callback((home / name).unlink, missing_ok=True)
                    (home / name).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                    _place(folder / name, home / name)
            undo.pop_all()
    return _contents(file, manifest, names, counts)


def _check_destination(home: Path, file: Path) -> None:
    if not file.parent.is_dir():
        raise BadInput(f"There is no folder {file.parent} to write {file.name} in.")
    if file.resolve().is_relative_to(home / FILES):
        raise BadInput(f"{home / FILES} is itself backed up. Write the backup somewhere else.")
    if file.exists() and not (file.is_file() and (not file.stat().st_size or backup_file.is_backup(file))):
        raise BadInput(f"{file} exists and is not a backup, so it was left alone. Give the name of a new file.")


def _refuse_to_overwrite(database: Database, connection: sa.Connection) -> None:
    if holds_data(connection):
        raise BadInput(
            f"The ledger at {database.place} already holds data, and a restore never overwrites any.",
            "Set PRECEDENT_HOME to a new folder."
            if database.file
            else "Set PRECEDENT_DATABASE_URL to an empty database.",
        )


def _in_place(stored: Path, place: Path) -> bool:
    if place.exists() and not filecmp.cmp(stored, place, shallow=False):
        raise BadInput(f"{place} exists, and a restore never overwrites a file.", "Set PRECEDENT_HOME to a new folder.")
    return place.exists()


@contextmanager
def _scratch(parent: Path, failure: str) -> Iterator[Path]:
    """Beside the destination, which has the room for it, where the system's temporary folder may not."""
    try:
        with scratch_folder(parent) as folder:
            yield folder
    except OSError as error:
        raise PrecedentError(f"{failure}: {error}. Check the free space and the permissions.") from None


def _place(source: Path, destination: Path) -> None:
    with source.open("r+b") as written:
        os.fsync(written.fileno())
    shutil.move(source, destination)


def _names(connection: sa.Connection) -> list[str]:
    return list(connection.scalars(sa.select(workspaces.c.name).order_by(workspaces.c.created_at)))


def _contents(file: Path, manifest: Manifest, names: list[str], counts: dict[str, int]) -> BackupContents:
    return BackupContents(
        file=file,
        made_at=manifest.made_at,
        workspaces=names,
        records=counts["records"],
        reports=counts["reports"],
        files=len(manifest.sha256) - 1,
    )
