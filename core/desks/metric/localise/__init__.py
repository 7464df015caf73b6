"""Where a change sits: the fewest conjunctions of dimension values that explain it."""

from core.desks.metric.localise.blame import localise
from core.desks.metric.localise.model import Leaves, Localised, Replicates, Segment

__all__ = ["Leaves", "Localised", "Replicates", "Segment", "localise"]
