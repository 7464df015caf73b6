"""This desk's part of the demo: a service that waits for a person, and the tour's headline and story."""

import difflib
from datetime import timedelta

from core.desks.code.details import CodeDetails
from core.desks.code.records import Crash, Service
from core.desks.code.service.learned import promote_untried
from core.desks.code.service.submissions import read
from core.desks.code.service.supervision import rehearse
from core.engine.callers import Caller
from core.engine.contract import Headline, Scene
from core.evidence.records import Draft
from core.evidence.report import Report
from core.evidence.wording import counted
from core.intake.files import Upload
from core.ledger.changes import changing
from core.ledger.database import now
from core.ledger.records import Records

_SERVICE = "invented-label-printer"


def finish_demo(caller: Caller) -> None:
    """An invented service has stopped, for a cause that no patch can mend."""
    promote_untried(caller)
    workspace, at = caller.open_workspace(), now().replace(microsecond=0) - timedelta(hours=2)
    if Records(workspace).revisions(Service.kind, _SERVICE):
        return
    service = Service(
        id=_SERVICE, name="label-printer", folder="label-printer", command="python labels.py", check="python check.py",
        applies=False, pipeline=False, state="needs_person", at=at, host="", pid=0, born=0,
        note="It cannot reach the carrier's server, which no patch can mend. This service is invented.",
    )  # fmt: skip
    crash = Crash(
        id=f"{_SERVICE}-crash", service=service.name, at=at, cause="dependency", status=1, path="labels.py", line=41,
        exception="ConnectionRefusedError", message="[Errno 111] Connection refused", function="fetch_label",
    )  # fmt: skip
    with changing(workspace, caller.actor) as changes:
        changes.save([Draft(one.id, one, "the demo") for one in (service, crash)], "invented")


def headline(report: Report) -> Headline:
    findings = CodeDetails.of(report).findings
    known = sum(bool(finding.precedent) for finding in findings)
    detail = f"Fixed before by this team: {known}" if known else "By general rules alone"
    return Headline(f"{counted(len(findings), 'bug')} found", detail)


def scenes(caller: Caller) -> list[Scene]:
    """Runs the bundled sample service under the supervisor, for real, and audits its code as it was before."""
    crash = rehearse(caller)
    before, after = crash.source.splitlines(), crash.healed_source.splitlines()
    diff = "\n".join(difflib.unified_diff(before, after, crash.path, crash.path, lineterm=""))
    change = {"Before": Headline("Crashed"), "After": Headline("Healed" if crash.fix else "Not healed")}

    def known(report: Report) -> Headline:
        if crash.fix in report.memory.precedents:
            return Headline("Today's crash", "It names the fix that has just held")
        return Headline("A general warning", "Nothing ties it to the crash")

    case = read([Upload(crash.path, crash.source.encode())])
    return [
        Scene("The supervisor heals it, on a fix that held before", crash.steps, diff, change),
        Scene("The code audit now knows that bug", case=case, headline=known),
    ]
