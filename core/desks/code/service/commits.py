"""The fixed bugs in a commit: each function that it changed, before and after."""

import re
import textwrap
from collections.abc import Iterator

from core.desks.code.case import CHECKED, CodeFile
from core.desks.code.details import Edit
from core.desks.code.reading.git import Commit
from core.desks.code.reading.languages import is_test, language_of
from core.desks.code.reading.syntax.units import Unit
from core.desks.code.rules.flaws import applied
from core.desks.code.rules.patches import edits_between
from core.desks.code.service.importer import MAX_SIDE, storable
from core.evidence.fixes import Fix

MOST_PLACES = 8  # a commit that changes more is more than a fix
_IMPORT = re.compile(r"(?:import |from \S+ import |const .* = require\().*\n")


def fixes_in(commit: Commit) -> list[Fix]:
    return [
        Fix.model_validate(
            storable(before, after, commit.subject or commit.id[:10], commit.body[:1000])
            | {"language": language, "fixed_on": commit.day, "origin": "git", "path": path}
        )
        for path, language, before, after in places_in(commit)
    ]


def places_in(commit: Commit) -> Iterator[tuple[str, str, str, str]]:
    """Each with its path, its language, and its code before and after."""
    for hunk in commit.hunks:
        if (language := language_of(hunk.path, "")) in CHECKED and not is_test(hunk.path) and not hunk.whole:
            yield from (
                (hunk.path, language, *part) for part in changed_parts(hunk.side("-"), hunk.side("+"), language)
            )


def code_paths(commit: Commit) -> list[str]:
    paths = [hunk.path for hunk in commit.hunks if not hunk.whole and not is_test(hunk.path)]
    return [path for path in dict.fromkeys(paths) if language_of(path, "") in CHECKED]


def changed_parts(before: str, after: str, language: str) -> Iterator[tuple[str, str]]:
    """A change outside any function stands with its own lines. New imports go with each part that uses them."""
    old, new = (_unit(text, language) for text in (before, after))
    imports = [line for line in new.lines if _IMPORT.match(line) and line not in old.lines]
    edits = edits_between(old.file.text, new.file.text)
    for first, last in dict.fromkeys(filter(None, (_lines_changed(old, edit) for edit in edits))):
        start, text = max(old.start_of(first) - len(old.head), 0), old.excerpt(first, last)
        inside = [edit.moved(-start) for edit in edits if _belongs(edit, start, start + len(text))]
        mended = applied(text, inside)
        if text.split() != mended.split() and max(len(text), len(mended)) <= MAX_SIDE:
            yield text, "".join(line for line in imports if _is_used(line, mended)) + textwrap.dedent(mended)


def _lines_changed(old: Unit, edit: Edit) -> tuple[int, int] | None:
    """The function that an edit is in, else its own lines. None for an import, or for new code between functions."""
    first, last = (old.line_at(len(old.head) + place) for place in (edit.start, max(edit.end - 1, edit.start)))
    only_adds = edit.start == edit.end
    function = old.function_at(first)
    if function is None and only_adds and _is_indented(edit):
        function = old.function_at(first - 1)
    if function and last <= function.last + 1 and not (only_adds and first == function.first):
        return function.first, function.last
    return (first, last) if _IMPORT.sub("", old.file.text[edit.start : edit.end]).strip() else None


def _belongs(edit: Edit, start: int, end: int) -> bool:
    """Lines added just ahead of a part are not its own, and those just after it only if they are indented."""
    if edit.start == edit.end:
        return start < edit.start < end or (edit.start == end and _is_indented(edit))
    return start <= edit.start and edit.end <= end


def _is_indented(edit: Edit) -> bool:
    return edit.text.startswith((" ", "\t"))


def _is_used(statement: str, code: str) -> bool:
    names = [word for word in re.findall(r"\w+", statement)[1:] if word != "import"]
    return any(re.search(rf"\b{name}\b", code) for name in names)


def _unit(text: str, language: str) -> Unit:
    text = text.replace("\r\n", "\n").removeprefix("\ufeff")
    middle = text.count("\n") // 2 + 1
    return Unit(CodeFile(path="part", language=language, text=text, snippet=True, changed=[middle]))
