"""Where the desk copies words to: from a fix to what was said of its findings, and among the supervisor's records."""

from collections.abc import Iterator, Mapping

from core.desks.code.records import Crash, Dismissal, Patch, Service
from core.engine.callers import Caller
from core.engine.copies import Copy, Erasing, KeptFile, Related, of_kind
from core.evidence.fixes import Fix
from core.ledger.erasing import RecordText, Ref


def _related(caller: Caller, erased: RecordText, held: Mapping[Ref, RecordText]) -> Related:
    if erased.kind == Fix.kind:
        return Related(copies=[*_adapted_from(erased.key, held), *_healed_by(erased.key, held)])
    if erased.kind != Crash.kind:
        return Related()
    copies = [Copy((one.kind, one.key), ["note"], twin=True) for one in of_kind(held, Service)]
    for patch in of_kind(held, Patch, crash=erased.key):
        copies.append(Copy((patch.kind, patch.key), ["note"], twin=True))
        copies.append(Copy((Fix.kind, patch.bodies[-1]["fix"]), ["message"], twin=True))
    scripts = {body["reproducer"] for body in erased.bodies}
    written = caller.services.settings.home.glob("heal/*/*/reproduce.py")
    files = [KeptFile(path, "its reproducer") for path in written if path.read_text("utf-8") in scripts]
    return Related(copies=copies, files=files)


def _adapted_from(fix: str, held: Mapping[Ref, RecordText]) -> Iterator[Copy]:
    """A patch that holds becomes a fix with its precedent's lesson, and may be the precedent of the next."""
    waiting, seen = [fix], {fix, ""}
    while waiting:
        for patch in of_kind(held, Patch, precedent=waiting.pop()):
            yield Copy((patch.kind, patch.key), ["precedent", "note"], worded_by_us=True)
            if (became := patch.bodies[-1]["fix"]) not in seen:
                yield Copy((Fix.kind, became), ["lesson"], worded_by_us=True)
                seen.add(became)
                waiting.append(became)


def _healed_by(fix: str, held: Mapping[Ref, RecordText]) -> Iterator[Copy]:
    for patch in of_kind(held, Patch, fix=fix):
        yield Copy((patch.kind, patch.key), ["diff", "note", "fix"], twin=True)
        yield Copy((Crash.kind, patch.bodies[-1]["crash"]), ["message", "traceback", "reproducer"], twin=True)


ERASING = Erasing(from_precedents={Fix.kind: ("title",), Dismissal.kind: ("title",)}, related=_related)
