"""What a checkout has changed since a base: whole files on both sides, and the code that calls them."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from core.desks.code.case import DEEPEST_CALLS, PYTHON, CodeFile
from core.desks.code.reading.checkout import Checkout, hash_of
from core.desks.code.reading.diffs import safe_path
from core.desks.code.reading.file_set import MAX_FILE_BYTES, NOT_FOLLOWED, FileSet
from core.desks.code.reading.languages import is_test
from core.desks.code.reading.third_party import vendored_folder

_DEFINITION = re.compile(r"(?m)^(?: {4}|\t)?(?:async )?def (\w+)")
_CALL = re.compile(r"\b(\w++)\(")
_ALIAS = re.compile(r"\b(\w++) as (\w+)")
_IMPORT = re.compile(r"(?m)^[ \t]*(?:from [\w.]+ )?import (?:\([^)]*|(?:.*\\\n)*.*)")


class _Content(NamedTuple):
    data: bytes | None  # None if it cannot be read, or is not needed
    is_as_at_base: bool


def read_change(
    paths: Sequence[Path], ref: str, staged: bool, encoding: str | None
) -> tuple[FileSet, list[CodeFile], dict[str, str]]:
    """The files to audit, what those were at the base, and the text of the other Python files by path."""
    checkout = Checkout(paths)
    base, after, before = checkout.at(ref), FileSet(encoding=encoding), FileSet(encoding=encoding)
    now = _staged(checkout, base) if staged else _on_disk(checkout, base)
    chosen = [f"{path.resolve().relative_to(checkout.root).as_posix()}/" for path in paths]

    def is_chosen(name: str) -> bool:
        return any(f"{name}/".startswith(one) or one == "./" for one in chosen)

    def vendored(name: str) -> str:
        return "" if f"{name}/" in chosen else vendored_folder(name, now.__contains__)

    differing = [name for name in sorted({*now, *base}) if name not in now or not now[name].is_as_at_base]
    after.skipped += [vendored(name) for name in differing if vendored(name) and name in now and is_chosen(name)]
    differing = [name for name in differing if not vendored(name) and (is_chosen(name) or name not in now)]
    earlier = checkout.contents(base[name] for name in differing if name in base)
    for name in differing:
        old, new = earlier.get(base.get(name, "")), now[name].data if name in now else None
        if name in now and (new is None or (checkout.root / name).is_symlink()):
            after.leave(safe_path(name), "it cannot be read" if new is None else NOT_FOLLOWED)
        elif old is None or new is None or old.replace(b"\r\n", b"\n") != new.replace(b"\r\n", b"\n"):
            for side, data in ((before, old), (after, new)):
                if data is not None:
                    side.add(safe_path(name), data, encoding)
    edited = {file.path for file in after.files}
    library = {safe_path(name): data for name, (data, _) in now.items() if data and name.endswith(".py")}
    texts = {
        name: data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
        for name, data in library.items()
        if name not in edited and not vendored(name)
    }
    callers = _callers(before.files, after.files, texts)
    for name in filter(is_chosen, callers):
        after.add(name, library[name], encoding)
    after.files = [file.model_copy(update={"only_calls": callers.get(file.path, [])}) for file in after.files]
    return after, before.files, texts


def _staged(checkout: Checkout, base: Mapping[str, str]) -> dict[str, _Content]:
    index = checkout.staged()
    blobs = checkout.contents(one for name, one in index.items() if one != base.get(name) or name.endswith(".py"))
    return {name: _Content(blobs.get(one), one == base.get(name)) for name, one in index.items()}


def _on_disk(checkout: Checkout, base: Mapping[str, str]) -> dict[str, _Content]:
    found = {}
    for name in checkout.present():
        path = checkout.root / name
        try:
            if path.is_symlink():
                data = os.fsencode(path.readlink())
            elif path.is_file():
                with path.open("rb") as file:
                    data = file.read(-1 if name in base else MAX_FILE_BYTES + 1)
            else:
                continue
        except OSError:
            found[name] = _Content(None, False)
            continue
        is_same = name in base and hash_of(data, base[name]) == base[name]
        found[name] = _Content(None if is_same and not name.endswith(".py") else data, is_same)
    return found


def _callers(before: Sequence[CodeFile], after: Sequence[CodeFile], others: Mapping[str, str]) -> dict[str, list[str]]:
    """By unchanged file, the functions that may call a changed one, at first hand or through others."""
    old = {file.path: file.text for file in before}
    edited = {file.path: file.text for file in after if file.language == PYTHON}
    texts = {**{path: text for path, text in others.items() if not is_test(path)}, **edited}
    functions = cache(_functions)
    imports = cache(lambda path: " ".join(_IMPORT.findall(texts[path])))
    imported = cache(lambda path: set(re.findall(r"\w+", imports(path))))
    called = cache(lambda text: set(_CALL.findall(text)))

    def calling(path: str, names: set[str]) -> set[str]:
        return {name for name, text in functions(texts[path]) if not names.isdisjoint(called(text))}

    fresh = {path: {name for name, _ in functions(old.get(path, "")) - functions(edited[path])} for path in edited}
    found: dict[str, set[str]] = defaultdict(set, {path: set(names) for path, names in fresh.items()})
    for _ in range(DEEPEST_CALLS):
        reached, fresh = fresh, defaultdict(set)
        for source, names in reached.items():
            module = PurePosixPath(source.removesuffix(".py").removesuffix("/__init__")).name
            for path in (path for path in texts if names and (path == source or module in imported(path))):
                aliases = {alias for name, alias in _ALIAS.findall(imports(path)) if name in names}
                if new := calling(path, names | aliases) - found[path]:
                    fresh[path] |= new
                    found[path] |= new
    return {path: sorted(names) for path, names in found.items() if names and path not in edited}


def _functions(text: str) -> set[tuple[str, str]]:
    """The name of each function, and its text up to the next one. This is many times quicker than parsing."""
    _, *parts = _DEFINITION.split(text)
    return {(name, body) for name, body in zip(parts[::2], parts[1::2], strict=True) if not name.startswith("__")}
