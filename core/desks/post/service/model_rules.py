"""The model proposes the checks that a rule means. None is enforced until a person confirms it."""

from collections.abc import Sequence
from contextlib import suppress

from pydantic import BaseModel

from core.desks.post.records.checks import Check, Meaning
from core.desks.post.records.networks import networks
from core.desks.post.rules.breaches import COUNTABLE, unusable
from core.errors import ModelUnavailable
from core.evidence.findings import quoted
from core.llm.model import Model, Question, Spent

_AT_ONCE = 8  # rules, whose checks fit the output cap
_INSTRUCTIONS = f"""Each source is a numbered rule for a brand's social posts. Give the checks that it means, for code \
to hold a draft to. A check must never fault a draft that keeps the rule. Give no check for tone, pictures, conduct or \
anything else that a caption and its posting time cannot show. Set whole if the checks cover all of the rule.
By kind (leave other fields null or empty):
- count: least and most of `what`, one of: {", ".join(COUNTABLE)}. `terms` are not counted. With `place`, least 1 \
means that the post starts or ends with one, and most 0 that it does not. Capitalised words are in all capitals, of \
four letters or more. Inline hashtags have words after them.
- ban, require, allow: what is "wording". `terms` are whole words, phrases, hashtags or emoji, in any case; a ban \
covers plurals, and leaves `spared` phrases alone. Any one term satisfies a require. `place` is optional.
- spelling: what is "wording"; terms[0] is the one right spelling of a name, and any others are wrong ones. \
A name in small letters may take a capital unless that is among them.
- discount: most is the largest percentage off. link_tags: terms are parameters, such as utm_source, for every link.
- closed: what is "opening"; terms are weekdays (Monday) or dates (25 December) on which the business is always shut.
- avoid, prefer: what is format, topic or weekday. hours: what is "hour"; least and most are minutes after midnight.
- pattern, where nothing else serves: terms[0] is a case-sensitive Python regular expression that matches only a \
breach, and `what` names that breach in a few words, as in "two spaces in a row".
`when` limits a check to posts that hold one of these words. `networks` limits it to some of: {{networks}}."""


class ProposedRule(BaseModel):
    number: int
    checks: list[Check]
    whole: bool


class Proposals(BaseModel):
    rules: list[ProposedRule]


def proposed(model: Model | None, meanings: Sequence[Meaning]) -> list[Meaning]:
    """The same meanings, with the model's proposal for each that is not settled and that it has not seen."""
    found = list(meanings)
    open_places = [place for place, one in enumerate(found) if one.status == "to_check" and one.by == "rules"]
    instructions = _INSTRUCTIONS.format(networks=", ".join(networks()))
    with suppress(ModelUnavailable):  # they stay as they are, and are asked about another time
        while model and open_places:
            asked, open_places = dict(enumerate(open_places[:_AT_ONCE], 1)), open_places[_AT_ONCE:]
            sources = [quoted(found[place].words, f"rule {number}") for number, place in asked.items()]
            for rule in model.ask(Question(instructions, Proposals, sources, output_share=0.5), Spent()).value.rules:
                if (place := asked.get(rule.number)) is not None:
                    checks = tuple(check for check in rule.checks if not unusable(check))
                    whole = rule.whole and 0 < len(checks) == len(rule.checks)
                    found[place] = found[place].model_copy(update={"checks": checks, "whole": whole, "by": "model"})
    return found
