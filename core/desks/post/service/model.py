"""What a model is asked, and what of its answer is let in: verified remarks, and captions that keep every check."""

import re

from pydantic import BaseModel

from core.desks.post.case import Brief
from core.desks.post.details import Caption, ModelDetails, PostDetails
from core.desks.post.rules.answer.context import ANSWER, CAPTION, REMEMBERED, RULES
from core.desks.post.rules.captions import Guard
from core.evidence.findings import Findings, Source, quoted
from core.evidence.report import Basis, Report
from core.llm.model import Answer, Question
from core.llm.schema import Sentence

_MOST_REMARKS, _MOST_CAPTIONS = 4, 3
_DRAFT_SHOWN, _CAPTION_LENGTH = 3000, 600  # characters
_INSTRUCTIONS = """You help a brand's owner plan posts for {network}. Code has worked out the answer, which you cannot \
change. Sources with the basis "input" are the owner's words, "computed" are the findings, and "recorded" are the \
brand's rules, profile and measured posts.
Under remarks, {remarks} Recommend no format, day or time that the findings do not.
Under captions, {captions}"""
_REPLY = "reply to the owner's latest message in up to 3 short remarks."
_READOUT = "word the weekly readout in 3 short remarks: what worked, what did not, and what to test next."
_CAPTIONS = """write 3 different captions for the post, ready to publish, in the brand's voice and the owner's \
language, of at most {length} characters. \
Where the owner asks for a change to the last caption, such as shorter or for another \
network, make that change. Keep every rule. Take up the audience notes where you can do so \
without inventing a fact. Write no price, number, date, weekday, offer, link or handle that the owner did not \
give in this conversation."""


class PostReply(BaseModel):
    remarks: list[Sentence]
    captions: list[str]


def question(case: Brief, report: Report) -> Question[PostReply] | None:
    details = PostDetails.of(report)
    if details.reflected or details.intent == "unknown":
        return None
    network, intent = details.guard.network, details.intent
    standing = {rule.key for rule in details.rules if rule.status not in ("replaced", "elsewhere")}
    records = [Source.of(item) for item in report.evidence if item.record]
    first = [quoted(case.text, "the owner's latest message")]
    first += [s for s in records if s.record and (s.record.key in standing or s.record.kind == "profiles")]
    first += [quoted(case.draft[:_DRAFT_SHOWN], "the owner's draft")] if case.draft else []
    sources = [quoted(message, "an earlier message of the owner's") for message in reversed(case.earlier)]
    if case.last_caption:
        sources.insert(
            0, Source(Basis.GENERATED, case.last_caption, "the last caption, to revise if asked; cite it never")
        )
    # A starter caption is the product's own draft, so no remark may rest on it.
    told = [c for c in report.claims if c.section not in (RULES, REMEMBERED) and c.section != CAPTION]
    sources += [Source(Basis.COMPUTED, claim.text, "the findings") for claim in told]
    if details.intent == "plan" and details.guard.spare_tags:
        sources.append(
            Source(Basis.COMPUTED, " ".join(details.guard.spare_tags[:12]), "hashtags, the proven ones first")
        )
    related = report.memory.precedents
    sources += sorted(
        (s for s in records if s.record and s.record.kind == "posts"),
        key=lambda s: not s.record or s.record.key not in related,
    )
    lengths = [check.most for check in details.guard.checks if check.what == "characters" and check.most]
    instructions = _INSTRUCTIONS.format(
        network=network.title,
        remarks=_READOUT if intent == "readout" else _REPLY,
        captions=_CAPTIONS.format(length=min(network.length, _CAPTION_LENGTH, *lengths))
        if intent == "plan"
        else "give an empty list.",
    )
    return Question(instructions, PostReply, first, sources)


def take_answer(answer: Answer[PostReply], report: Report, findings: Findings) -> ModelDetails:
    evidence = {id: source for id, source in answer.dossier.offered.items() if source.basis is not Basis.GENERATED}
    details = PostDetails.of(report)
    network = re.escape(details.guard.network.title)
    for remark in answer.value.remarks[:_MOST_REMARKS]:
        findings.add_generated("model_reply", remark.text, remark.sources, evidence, ANSWER, terms=network)
    guard, captions = Guard(**dict(details.guard)), dict[str, bool]()
    given = quoted("\n".join([*guard.given, *guard.required]), "all that a caption may state")
    for written in answer.value.captions[:_MOST_CAPTIONS] if details.intent == "plan" else ():
        text = guard.repaired(re.sub('["“”]', "", written).strip())
        if not text:
            findings.withheld += 1
        elif text not in captions and findings.add_draft("caption", text, given, CAPTION):
            captions[text] = text != written.strip()
    kept = [Caption(text=text, repaired=repaired) for text, repaired in captions.items()]
    return ModelDetails(captions=kept, caption=next(iter(captions), None))
