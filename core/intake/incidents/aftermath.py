"""A result that is told and not stated: by what rose, fell, broke or came back after a step."""

import re

from core.intake.incidents.deeds import VERB
from core.intake.incidents.results import Result

_BAD = (
    r"(?:error|lag|latenc|backlog|load|pressure|contention|failure|timeout|5\w\w|outage|downtime|incident|crash|"
    r"duplicate|storm|delay|p9\d|cpu|queue|alert|problem|issue|damage|"
    r"retries|rebalanc|deadlock|usage|(?:query|response) time)\w*"
)
_UP = (
    r"(?:doubl|tripl|extend|lengthen|increas|multipl|"
    r"spread|widen|climb|rose|grew|surg|spik|balloon|explod|more\b)\w*"
)
_DOWN = (
    r"(?:fell|fall|drop|reduc|halv|stop|clear|end(?:ed|ing)|eas[ei]|(?:came|come) down|"
    r"vanish|shr[ai]nk|reliev|zero|flat(?:ten|lin)|subsid)\w*"
)
_NEAR = r"(?: \S+){0,4}? "
# The first that fits.
_READINGS: dict[Result, re.Pattern[str]] = {
    "no_effect": re.compile(
        rf"(?:\bnot|n't|\bnever) (?:\w+ )?(?:restor|bring|end|it\b|the (?:cause|problem|fix)|{_DOWN})|\banyway|"
        rf"\b(?:mask|hid\b|postpon|delayed the|papered)|\b{_BAD} (?:went|carried) on|\b{_BAD} (?:came|was|were) back",
    ),
    "worse": re.compile(
        rf"\b{_UP}{_NEAR}(?:{_BAD}|fail)|\b{_BAD}{_NEAR}{_UP}|"
        rf"\b(?:caus\w+|create[ds]|trigger(?:ed|s)|result\w+ in|le\w+ to|into){_NEAR}{_BAD}|"
        r"\b(?:start(?:ed|s)|beg[ai]ns?) (?:to )?(?:refus|reject|fail|crash|thrash|swap|throw|tim\w+ out)|"
        r"\b(?:brok(?:e|en)\b|breaking|(?:exhaust|saturate?)(?:e?d|s|ing) \w|starv|fell over|collaps|"
        r"wip(?:ed|ing)|corrupt|(?:logg|lock)\w+ (?:\w+ )?out|swamp|flood|hammer|crash(?:ed|ing) \w|"
        r"went down\W*$|ran out of|filled (?:up )?the)",
    ),
    "worked": re.compile(
        rf"\b{_BAD}{_NEAR}{_DOWN}|\b{_DOWN}{_NEAR}{_BAD}|\b(?:restor(?:ed|ing)|unblock|resumed|healthy|stable|"
        r"came back|reliev|moved on|held steady|started (?:accept|serv|process|respond|work)|"
        r"(?:was|were) (?:fine|normal))",
    ),
}
_JOINT = re.compile(r", (?:which |(?=yet |(?:al)?though |\w+ing ))|,? and |, | [-–—] |: ")
# In "Retrying the job created duplicates" the step is the subject, and one of these verbs ends it.
_DID = re.compile(
    r"(?<!\bthe)(?<!\ban)(?<!\ba)(?<!\ball) (?=(?:only |just )?(?:created|caused|triggered|turned|dropped|extended|"
    r"increased|doubled|broke|exhausted|led to|resulted in|reduced|halved|unblocked|restored|relieved) )"
)
_TURNS = re.compile(
    r"(?:but|yet|(?:al)?though) (?!.*\b(?:took|takes|needed|had to|required|kept the|left the|only (?:on|in|for))\b)"
)
_UNDOES = ("rollback", "kill", "disable", "delete")


def aftermath(words: str) -> Result | None:
    """Of the words that follow a step. After "but", whatever is not plainly good or bad is a step that failed."""
    words = words.casefold().replace("’", "'")
    if re.search(r"\b(?:had|would|should|could|will|if)\b|^to \w|caus\w+ (?:the|this)\b|\b(?:of|that) caus", words):
        return None
    found = next((result for result, pattern in _READINGS.items() if pattern.search(words)), None)
    return found or ("no_effect" if _TURNS.match(words) else None)


def step_and_aftermath(words: str) -> tuple[str, Result | None]:
    """The step alone with its result, or the words as they were with none."""
    verb = VERB.search(words)
    start = verb.end() if verb else 0
    is_subject = verb and verb.start() == 0 and verb[0].partition(" ")[0].endswith("ing")
    for joint in (*(_DID.finditer(words, start) if is_subject else ()), *_JOINT.finditer(words, start)):
        after = words[joint.end() :]
        if "and" in joint[0] and VERB.match(after):  # a second step
            continue
        result = aftermath(after)
        # "Reverted the change, which broke writes" may tell of the change.
        if result == "worse" and "which" in joint[0] and verb and verb.lastgroup in _UNDOES:
            break
        if result:
            return words[: joint.start()], result
    return words, None
