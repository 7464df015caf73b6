"""Where the desk copies words to: the calendar, the profile's list of rules, and a conversation's later turns."""

from collections.abc import Mapping

from core.desks.post.records.calendar import Planned
from core.desks.post.records.posts import Post, Profile
from core.engine.callers import Caller
from core.engine.copies import Copy, Erasing, Related, of_kind
from core.evidence.records import Body
from core.evidence.rules import Rule
from core.evidence.scrubbing import ERASED
from core.ledger.erasing import RecordText, Ref


def _related(_caller: Caller, erased: RecordText, held: Mapping[Ref, RecordText]) -> Related:
    def copies(found: list[RecordText], *fields: str, twin: bool = False) -> list[Copy]:
        return [Copy((one.kind, one.key), fields, twin) for one in found]

    if erased.kind == Rule.kind:
        profiles = of_kind(held, Profile)
        return Related(copies=[*copies(profiles, "rules", twin=True), *copies(profiles, "meanings")])
    proposed = copies(of_kind(held, Planned), "topic", "format")
    if erased.kind == Post.kind:
        became_it = copies(of_kind(held, Planned, post=erased.key), "post", "title", "caption", twin=True)
        return Related(copies=[*proposed, *became_it])
    if erased.kind == Profile.kind:
        assigned = [post for post in of_kind(held, Post) if post.bodies[-1].get("topic_assigned")]
        return Related(copies=[*proposed, *copies(assigned, "topic")])
    return Related()


def _tidy(body: Body) -> Body:
    if isinstance(body, Profile):
        rules = tuple(rule for rule in body.rules if rule != ERASED)
        return body.model_copy(update={"rules": rules, "meanings": tuple(m for m in body.meanings if m.words in rules)})
    if isinstance(body, Planned):
        blank = {"post": None, "topic": "", "format": "", "caption": ""}
        return body.model_copy(update={name: none for name, none in blank.items() if getattr(body, name) == ERASED})
    return body.model_copy(update={"topic": None}) if isinstance(body, Post) and body.topic == ERASED else body


ERASING = Erasing(carried=("earlier", "last_caption"), related=_related, tidy=_tidy)
