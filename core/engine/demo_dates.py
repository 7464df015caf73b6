"""The demo's dates follow today: all move by one number of whole weeks, so that weekdays and intervals are kept."""

import re
from datetime import date, timedelta
from functools import cache

from core.settings import APP_FOLDER

SEEDS = APP_FOLDER / "seeds"

_DAY = re.compile(r"(?<!\d)20\d\d-\d\d-\d\d(?!\d)")
_DAY_OR_WEEK = re.compile(r"(?<!\d)20\d\d-(?:\d\d-\d\d|W\d\d)(?!\d)")
_TEXT = {".csv", ".json", ".log", ".md", ".txt"}


def weeks_until(day: date) -> int:
    """The move after which the latest date in the seeds lies in the seven days that end on `day`."""
    return (day - _latest()).days // 7


def moved(text: str, weeks: int) -> str:
    """With each ISO day and ISO week in it so many weeks later."""

    @cache
    def later(written: str) -> str:
        day = date.fromisoformat(written) + timedelta(weeks=weeks)
        return f"{day:%G-W%V}" if "W" in written else day.isoformat()

    return _DAY_OR_WEEK.sub(lambda found: later(found[0]), text)


@cache
def _latest() -> date:
    texts = (path.read_text("utf-8") for path in SEEDS.glob("*/**/*") if path.suffix in _TEXT)
    return date.fromisoformat(max(day for text in texts for day in _DAY.findall(text)))
