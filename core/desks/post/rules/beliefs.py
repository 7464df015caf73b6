"""The same effects that a plan acts on, as beliefs that a manager can review."""

from collections.abc import Iterator

from core.desks.post.records.levels import DAYS, plural
from core.desks.post.records.posts import DESK
from core.desks.post.rules.estimate import Effect
from core.desks.post.rules.results import Results
from core.desks.post.rules.statements import OTHERS, times
from core.evidence.beliefs import Belief, Status, belief_id
from core.evidence.clock import today
from core.evidence.wording import capital

_ESTABLISHED = 6  # posts that bear it out
_STALE_DAYS = 365


def acted_on(results: Results) -> list[Effect]:
    """Unless a manager has set its belief aside."""
    return [effect for effect in results.effects() if effect.supported and not effect.mirrors]


def id_of(results: Results, effect: Effect) -> str:
    network = results.platform if results.brand.platforms else ""
    return belief_id(DESK, network, effect.factor, effect.level, "up" if effect.ratio > 1 else "down")


def beliefs_on(results: Results) -> Iterator[Belief]:
    where = f" on {results.title}" if results.brand.platforms else ""
    for effect in acted_on(results):
        if effect.factor == "paid":
            continue
        sides = [[results.settled[place] for place in places] for places in (effect.beat, effect.missed)]
        support, against = sides if effect.helps else reversed(sides)
        last = max((result.day for result in support if result.day), default=today())
        status: Status = "established" if len(support) >= _ESTABLISHED else "emerging"
        status = "contested" if 2 * len(against) >= len(support) else status
        name = results.name(effect.factor, effect.level)
        yield Belief(
            id_of(results, effect),
            f"{capital(name)} get about {times(effect.size)} times the {results.measure} of {OTHERS[effect.factor]}"
            f"{where}: {len(support):,} of {effect.posts:,} did {'better' if effect.helps else 'worse'}.",
            "stale" if (today() - last).days > _STALE_DAYS else status,
            [result.record for result in support],
            [result.record for result in against],
            rule=f"{'Prefer' if effect.helps else 'Avoid'} {_object(effect)}{where}.",
            effect=f"Plans{where} {'recommend' if effect.helps else 'warn against'} {name}, if the rules allow.",
        )


def _object(effect: Effect) -> str:
    if effect.factor == "format":
        return plural(effect.level)
    if effect.factor == "topic":
        return f"the topic “{effect.level}”"
    return f"posting on {effect.level}s" if effect.level in (*DAYS, "weekend") else f"posting in the {effect.level}"
