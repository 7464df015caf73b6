"""A pitch as readings: what the rules and the model made of it, under what people have said."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from core.desks.pitch.case import Pitch, Quotation
from core.desks.pitch.reading.certainty import weigh
from core.desks.pitch.reading.deck import Deck, Passage
from core.desks.pitch.reading.figures import find_mentions
from core.desks.pitch.reading.funds import find_parts
from core.desks.pitch.reading.profile import Said, read_profile
from core.desks.pitch.reading.statements import Mention
from core.desks.pitch.reading.typed import DROPPED, corrected
from core.desks.pitch.reading.values import find_numbers, find_when, show, value_as
from core.desks.pitch.reading.vocabulary import words_in
from core.desks.pitch.records.metrics import FIELDS, FUNDS, METRICS, SEVERAL, WORDED, field_of, label_of
from core.evidence.figures import plain
from core.evidence.readings import Reading, reading_id, settled

_MODEL_ALONE = "Only the model read it."
_CORRECTED = "corrected by the analyst"


def read_pitch(case: Pitch, deck: Deck) -> list[Reading]:
    scope, said = case.scope(), read_profile(deck, case.company)
    company = case.company or next((one.value for one in said if one.field == "company"), "")
    mentions = list(find_mentions(deck, company))
    parts = find_parts(deck, {one.value for one in mentions if one.name == "raise" and one.grip})
    spent = {(part.passage.text, part.value) for part in parts}
    mentions = [one for one in mentions if (one.passage.text, one.value) not in spent]
    heard = [(one, mention) for one in case.quotations for mention in _mention(case, one)]
    by_model = [mention for one, mention in heard if one.whose != "other" and not (parts and one.field == FUNDS)]
    denied = [mention for one, mention in heard if one.whose == "other"]
    weighed = weigh(mentions, by_model, denied, deck.in_parts)
    figures = [_figure(scope, one) for one in (*weighed, *parts)]
    order = {field: place for place, field in enumerate(FIELDS)}
    read = [*_worded(case, said), *sorted(figures, key=lambda one: order.get(one.field, len(order)))]
    return _as_people_said(case, read)


def _reading(scope: str, field: str, value: str, passage: Passage, doubt: str, *apart: object) -> Reading:
    return Reading(
        id=reading_id(scope, field, value, *apart), field=field, value=value, status="to_check" if doubt else "sure",
        quote=passage.text, where=passage.block.where, label=FIELDS.get(field, field), shown=value, by="rules",
        spot=passage.spot, doubt=doubt,
    )  # fmt: skip


def _figure(scope: str, one: Mention) -> Reading:
    field = field_of(one.tense, one.name)
    kind = METRICS[one.name].kind if one.name in METRICS else "money" if one.currency else "percent"
    per = (one.per or ("month" if one.name == "burn" else None)) if _is_periodic(one.name) else None
    shown = show(kind, one.value, one.currency, per, one.upper)
    apart = (one.part, one.when if one.tense != "actual" else None)
    rest = {
        "shown": f"{one.part}: {shown}" if one.part else shown,
        "label": label_of(field) + (f", {one.when}" if one.when else ""),
        "unit": {"money": one.currency, "percent": "%"}.get(kind),
        "period": one.when,
        "by": one.by,
    }
    return _reading(scope, field, plain(one.value), one.passage, one.setting or one.doubt, *apart).model_copy(
        update=rest
    )


def _is_periodic(name: str) -> bool:
    return name in METRICS and METRICS[name].periodic


def _passage(case: Pitch, quotation: Quotation) -> Passage:
    return Passage(quotation.quote, case.document.blocks[quotation.block], frozenset(), "")


def _mention(case: Pitch, one: Quotation) -> Iterator[Mention]:
    """The number is parsed from the deck's own words."""
    if one.field in WORDED:
        return
    for number in find_numbers(one.written)[:1]:
        is_part = one.field == FUNDS and number.kind in ("money", "percent") and one.part
        value = value_as(one.field, number) if one.field in METRICS else number.figure.value if is_part else None
        if value is not None:
            when = find_when(one.when)
            mention = Mention(one.field, value, number.figure.currency, _passage(case, one), one.per, by="model")
            timeless = one.field in (FUNDS, "runway_after", "som")
            mention = replace(mention, doubt=_MODEL_ALONE, part=one.part if is_part else "", upper=number.most)
            yield (
                mention
                if timeless or one.whose == "other"
                else replace(mention, tense=one.whose, when=when.name if when else None)
            )


def _worded(case: Pitch, by_rules: list[Said]) -> Iterator[Reading]:
    """The model's word takes the place of a guess by the rules, and makes it sure where the two agree."""
    scope = case.scope()
    for field in WORDED:
        ours = next((one for one in by_rules if one.field == field), None)
        theirs = [one for one in case.quotations if one.field == field and one.whose == "actual"]
        alike = [one for one in theirs if ours and _alike(field, ours.value, one.written)]
        if ours and alike:
            doubt = ours.doubt if ours.passage.block.ocr else ""
            yield _reading(scope, field, ours.value, ours.passage, doubt).model_copy(update={"by": "rules and model"})
        elif theirs and (not ours or ours.doubt):
            reading = _reading(scope, field, theirs[0].written, _passage(case, theirs[0]), _MODEL_ALONE)
            yield reading.model_copy(update={"by": "model"})
        elif ours:
            differs = "The model reads it otherwise." if theirs and field != "description" else ""
            yield _reading(scope, field, ours.value, ours.passage, ours.doubt or differs)


def _alike(field: str, ours: str, theirs: str) -> bool:
    a, b = " ".join(words_in(ours)), " ".join(words_in(theirs))
    return (a in b or b in a) if field == "description" else a == b


def _as_people_said(case: Pitch, read: list[Reading]) -> list[Reading]:
    """A correction replaces all that was read of its field, and so does a confirmation where a field has one value."""
    given = {"company": case.company, "description": case.subject, "stage": case.stage}
    typed = {field: text for field, text in given.items() if text} | case.corrections
    units = Counter(one.unit for one in read if one.unit not in (None, "%"))
    currency = max(units, key=units.__getitem__, default=None)
    entered = []
    for field, text in typed.items():
        if field in given or text.strip().lower() not in (DROPPED, ""):
            before = next((one for one in read if one.field == field), None)
            blank = Reading(
                id=reading_id(case.scope(), field, "set", text), field=field, value="", status="confirmed",
                quote=f"{FIELDS[field]}: {text.strip()}", where=_CORRECTED, label=FIELDS[field], by="person",
                shown=before.shown if before else "", unit=before.unit if before else currency,
            )  # fmt: skip
            entered.append(corrected(blank, text))
    ids = {one.id for one in entered}
    readings = [r for r in settled([*read, *entered], case.confirmations) if r.field not in typed or r.id in ids]
    single = {*METRICS, *WORDED} - {*SEVERAL}
    answered = {one.field for one in readings if one.status == "confirmed" and one.field in single}
    return [one for one in readings if one.status == "confirmed" or one.field not in answered]
