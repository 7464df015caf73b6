"""What the desk keeps: measured posts, and the brand's profile."""

from datetime import UTC, date, datetime
from typing import Annotated, ClassVar, Self, cast
from unicodedata import normalize

from pydantic import AfterValidator, Field, field_validator, model_validator

from core.desks.post.records.checks import Meaning
from core.desks.post.records.measures import Measure, in_unit
from core.desks.post.records.networks import network, network_name, title_of
from core.errors import BadInput
from core.evidence.digests import digest
from core.evidence.records import Body, Draft, Standing
from core.evidence.rules import Rule
from core.evidence.wording import joined, shorten
from core.intake.dates import read_zone

DESK = "post"
COUNTS = (
    "reach",
    "views",
    "impressions",
    "likes",
    "comments",
    "shares",
    "saves",
    "engagements",
    "reposts",
    "clicks",
    "follows",
    "profile_visits",
)
DECIMALS = {"watch_hours": "watch time", "engagement_rate": "engagement rate", "click_rate": "click-through rate"}
FIGURES = (*COUNTS, *DECIMALS)
PROFILE_KEY, FROM_PROFILE = "brand", "the brand profile"
LONGEST_WAIT = 14  # days; no setting keeps a post provisional for longer
YOUNG = "young"  # the label of a post that some setting would call provisional
_QUOTED = 400  # characters of a caption that an account holds


def _iso(text: str) -> str:
    try:
        return (date if len(text) == len("2026-01-01") else datetime).fromisoformat(text).isoformat()
    except ValueError:
        raise ValueError("this must be a date or a time, such as 2026-03-31 or 2026-03-31T14:30") from None


# A day, a time that names no zone (the brand's own clock), or an instant with its offset.
Moment = Annotated[str, AfterValidator(_iso)]
Count = Annotated[int, Field(ge=0)]
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]


def has_hour(moment: str | None) -> bool:
    return moment is not None and "T" in moment


def has_zone(moment: str | None) -> bool:
    return moment is not None and datetime.fromisoformat(moment).tzinfo is not None


class Post(Body):
    kind: ClassVar[str] = "posts"
    standing: ClassVar[Standing] = Standing.OUTCOME

    published_at: Moment | None = None
    published_on: date | None = None  # the day as the export states it, where the instant came from the post's id
    platform: str | None = None
    format: str | None = None
    topic: str | None = None
    topic_assigned: bool = False  # by code from the text, and not by a person
    text: str = ""
    reach: Count | None = None
    views: Count | None = None
    impressions: Count | None = None
    likes: Count | None = None
    comments: Count | None = None
    shares: Count | None = None
    saves: Count | None = None
    engagements: Count | None = None
    reposts: Count | None = None  # shares include them
    clicks: Count | None = None
    follows: int | None = None  # YouTube's are net of those lost
    profile_visits: Count | None = None
    watch_hours: Amount | None = None
    engagement_rate: Amount | None = None  # in percent, as the export states it
    click_rate: Amount | None = None
    other: dict[str, str] = {}  # the export's remaining figures, under its own headings
    reply: bool | None = None  # none: the text decides
    paid: bool | None = None
    measured_at: Moment | None = None
    note: str = ""
    link: str = ""
    report: str | None = None  # the plan that it followed

    @field_validator("platform")
    @classmethod
    def _usual_name(cls, name: str | None) -> str | None:
        return network_name(name) if name else None

    @field_validator("format", "topic")
    @classmethod
    def _lower_case(cls, word: str | None) -> str | None:
        return " ".join(normalize("NFKC", word or "").lower().split()).strip(".,;:") or None

    @property
    def counts(self) -> dict[str, float]:
        return {name: value for name in FIGURES if (value := getattr(self, name)) is not None}

    @property
    def is_reply(self) -> bool:
        """Or a plain repost. On these networks, few but those in the thread see a text that opens with a handle."""
        threaded = self.platform in ("x", "threads", "bluesky", "mastodon")
        return threaded and self.text.startswith(("@", "RT @")) if self.reply is None else self.reply

    @property
    def audience(self) -> int | None:
        """What a rate is a share of."""
        shown = (self.views, self.reach) if self.platform == "youtube" else (self.impressions, self.reach, self.views)
        return next(filter(None, shown), None)

    def figure(self, measure: Measure) -> float | None:
        """As the export states it. Engagements and the rates are otherwise worked out from their parts."""
        field = next((name for name, said in DECIMALS.items() if said == measure), measure.replace(" ", "_"))
        value: float | None = getattr(self, field)
        parts = [part for part in (self.likes, self.comments, self.shares, self.saves) if part is not None]
        if value is None and measure == "engagements" and len(parts) > 1:
            value = sum(parts)
        elif value is None and measure.endswith(" rate") and self.audience:
            acts = self.figure("engagements" if measure == "engagement rate" else "clicks")
            value = None if acts is None else 100 * acts / self.audience
        return None if value is None else in_unit(measure, value)

    @property
    def age_when_measured(self) -> float | None:
        """In days."""
        if not (self.published_at and self.measured_at):
            return None
        posted, measured = datetime.fromisoformat(self.published_at), datetime.fromisoformat(self.measured_at)
        if not (has_hour(self.published_at) and has_hour(self.measured_at)):
            return (measured.date() - (self.published_on or posted.date())).days
        if not (posted.tzinfo and measured.tzinfo):
            posted, measured = posted.replace(tzinfo=None), measured.replace(tzinfo=None)
        return (measured - posted).total_seconds() / 86400

    @property
    def instant(self) -> str:
        """The same for every spelling of one moment."""
        if not self.published_at or not has_hour(self.published_at):
            return self.published_at or "undated"
        posted = datetime.fromisoformat(self.published_at)
        return f"{posted.astimezone(UTC):%Y-%m-%dT%H%M}Z" if posted.tzinfo else f"{posted:%Y-%m-%dT%H%M}"

    @property
    def fingerprint(self) -> str:
        words = " ".join(self.text.casefold().split()) or self.link or self.format or ""
        return digest(words, 6)

    def natural_key(self) -> str:
        """Captions get edited, so the text is part of the key only where the hour is not known."""
        key = f"{self.platform or 'post'}-{self.instant}"
        return key if has_hour(self.published_at) else f"{key}-{self.fingerprint}"

    def account(self) -> str:
        network = title_of(self.platform) if self.platform else "" if self.paid else "A"
        about = joined(
            "Paid" if self.paid else "",
            network,
            self.format or "post",
            f"of {day:%A} {day}" if (day := self.happened_at()) else "",
            f"(topic: {self.topic})" if self.topic and not self.topic_assigned else "",
        )
        measures = cast("list[Measure]", [DECIMALS.get(name, name.replace("_", " ")) for name in self.counts])
        figures = ", ".join(f"{name} {self.figure(name):,}" for name in measures).capitalize() or "Not measured"
        return joined(
            f"{about}: “{shorten(self.text, _QUOTED)}”" if self.text.strip() else f"{about}.",
            f"{figures}.",
            f"Note: {self.note}" if self.note else "",
        )

    def subject(self) -> str | None:
        words = f"{self.text[: 2 * _QUOTED]} {self.note}".strip()
        return words if words and self.counts and not self.is_reply else None

    def labels(self) -> set[str]:
        age = self.age_when_measured
        return {YOUNG} if age is not None and age < LONGEST_WAIT else set()

    def imported_over(self, stored: Self) -> Self:
        """A later export updates the figures. An older one does not, and neither undoes what a person entered."""
        kept = {name for name in type(self).model_fields if getattr(self, name) in (None, "", {})} - {"measured_at"}
        if stored.topic and not stored.topic_assigned and (self.topic_assigned or not self.topic):
            kept |= {"topic", "topic_assigned"}
        if has_hour(stored.published_at) and not has_hour(self.published_at):
            kept.add("published_at")
        older = self.measured_at and stored.measured_at and self.measured_at < stored.measured_at
        if older or not self.counts or (not self.measured_at and self.counts.items() <= stored.counts.items()):
            kept |= {*FIGURES, "measured_at"}
        return self.model_copy(update={name: getattr(stored, name) for name in kept})

    def corrected_over(self, stored: Self) -> Self:
        """A person may clear a field or lower a figure, which an export may not. A topic that they give is theirs."""
        return self if self.topic == stored.topic else self.model_copy(update={"topic_assigned": False})

    def happened_at(self) -> date | None:
        return self.published_on or (date.fromisoformat(self.published_at[:10]) if self.published_at else None)

    def outcome_at(self) -> date | None:
        return date.fromisoformat(self.measured_at[:10]) if self.measured_at else self.happened_at()

    def before_outcome(self) -> Self:
        return self.model_copy(update={**dict.fromkeys(FIGURES), "other": {}, "measured_at": None, "note": ""})


class Profile(Body):
    """There is one in a workspace. Its hard rules are ordinary rules, which come and go with it."""

    kind: ClassVar[str] = "profiles"
    standing: ClassVar[Standing] = Standing.STATEMENT

    name: str = Field("", max_length=200)
    topics: tuple[Annotated[str, Field(max_length=60)], ...] = Field((), max_length=30)
    networks: tuple[str, ...] = ()
    voice: str = Field("", max_length=1000)
    time_zone: str | None = None
    rules: tuple[Annotated[str, Field(max_length=2000)], ...] = Field((), max_length=200)
    meanings: tuple[Meaning, ...] = ()  # of its rules
    since: date | None = None

    @field_validator("topics", "networks", "rules")
    @classmethod
    def _each_once(cls, items: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, (" ".join(item.split()) for item in items))))

    @model_validator(mode="before")
    @classmethod
    def _known_names(cls, given: dict[str, object]) -> dict[str, object]:
        names, zone = given.get("networks"), given.get("time_zone")
        try:
            known = {"networks": [network(name).name for name in names]} if isinstance(names, list | tuple) else {}
            return given | known | {"time_zone": read_zone(str(zone)).key if zone else None}
        except BadInput as error:
            raise ValueError(str(error).rstrip(".")) from None

    def natural_key(self) -> str:
        return PROFILE_KEY

    def account(self) -> str:
        parts = {
            "Brand": self.name,
            "Topics": ", ".join(self.topics),
            "Networks": ", ".join(map(title_of, self.networks)),
            "Voice": self.voice.rstrip("."),
            "Time zone": self.time_zone,
        }
        return " ".join(f"{name}: {value}." for name, value in parts.items() if value) or "An empty brand profile."

    def echoes(self, key: str, source: str) -> list[Draft]:
        meant = {meaning.words: meaning.model_dump(mode="json") for meaning in self.meanings}
        rules = enumerate((Rule(desk=DESK, text=text, meaning=meant.get(text)) for text in self.rules), 1)
        return [Draft(f"{rule.natural_key()}-profile", rule, f"{FROM_PROFILE}, line {n}") for n, rule in rules]

    def happened_at(self) -> date | None:
        return self.since
