"""The words in which people say that something was done, and by whom."""

import re

from core.evidence.wording import capital

STEP_LENGTH = 240  # characters
_MOST_WORDS = 28  # more is a story, and no step
_VERB_WITHIN = 7  # words; a later verb belongs to another clause

# Words for one kind of step, so that "bounced" and "restarting" are counted together.
VERBS = {
    "rollback": r"roll(?:ed|ing|s)?(?: (?:\S+ ){0,6}?|-)?back|revert|undo|undid|downgrad",
    "restart": r"restart|reboot|bounc|recycl",
    "scale": r"scal(?=e|ing)",
    "raise": r"rais|increas|bump|doubl|extend|expand|enlarg|resiz|grew(?= the)",
    "lower": r"lower|reduc|decreas|halv|capp?|shr[iau]nk|cut+|throttl|limit(?=ed|ing)",
    "kill": r"kill|terminat|cancell?|abort|stopp?(?=\w* (?:the|all|a) )",
    "delete": r"delet|remov|dropp?(?=\w* (?:the|all|a|an|old) )|prun|clean|freed",
    "flush": r"flush|purg|clear(?=\w* (?:the|all|a|out|old) )|truncat|invalidat",
    "disable": r"disabl|(?:turn|switch)\w* off|paus|suspend|block(?=\w* the)|bann?",
    "enable": r"(?:re-?)?enabl|(?:turn|switch)\w* on|resum(?=\w* the)",
    "failover": r"fail(?:ed|ing|s)?[ -]?over|promot|switch|re-?rout|redirect|repoint",
    "renew": r"renew|rotat|re-?issu|refresh|regenerat",
    "deploy": r"(?:re-?)?deploy|shipp?|patch|hot-?fix|upgrad|updat|appl[yi]|pinn?|push|merg|roll\w* out",
    "add": r"add|creat|cach(?=ed|ing)|introduc|buil[dt](?= an? )|install|wrapp?",
    "rerun": r"re-?r[au]nn?|replay|retri(?=ed)|retry(?=ing)|backfill|re-?trigger|reprocess|requeu",
    "skip": r"skipp?|quarantin|park(?=ed|ing| the)",
    "drain": r"drain(?=\w* (?:the|all|a|node))|(?:un)?cordon",
    "change": r"sett?|resett?|chang|mov|replac|re-?attach|restor(?=\w* (?:the|from|a) )|reload|reconfigur|rebuil[dt]|"
    r"reindex|vacuum|fix(?=\w* (?:the|a) (?!issue|problem|outage))|clos(?=\w* (?:the|leaked))|correct(?=ed|ing)|"
    r"tun|warm|recreat|resync|ran|runn?(?=\w* (?:`|(?-i:[A-Z]{4})))|put+|forc",
}
VERB = re.compile(
    r"(?<![\w.`/-])(?:"
    + "|".join(f"(?P<{name}>{stems})" for name, stems in VERBS.items())
    + r")(?:e|e?d|ing|e?s)?(?![\w-]|\.\w)",
    re.IGNORECASE,
)
_NOT_DONE = re.compile(
    r"\b(?:should|would|could|will|might|must|need(?:s|ed)? to|plan\w* to|consider\w*|whether|decided (?:not|"
    r"against)|no one|nobody|(?:did|do) ?n[o'’]t)\b",
    re.I,
)
_DOER = re.compile(
    r"(@[\w.-]*\w|[A-Z][a-zà-ÿ]+(?: [A-Z][a-zà-ÿ'’-]+)?) "
    r"(?:(?:then|also|manually|first|later|had|finally|trie[ds](?: to)?) )*$"
)
_NO_DOER = re.compile(
    r"(?i)we|then|the|team|engineers?|on-?call|first|next|finally|manually|tried|changes?|pods?|nodes?|service|"
    r"\w+(?:ing|ed|ly)|after|it|they|this|pipeline|config\w*|fix|release|version|cache|database|traffic|certificate|"
    r"index|job|begin|rate"
)
_OPENING = re.compile(
    r"^(?:(?:first|next|then|finally|eventually|initially|also|so|and|(?:when |once |after )?we|have|now|i|on-call|"
    r"s?he|they|earlier|later|had(?! to)|the team|trie[ds](?: to)?|attempted to|had to)\b,? )+",
    re.I,
)
# How a remark begins, and the verbs of looking and telling, which change nothing.
NO_DEED = re.compile(
    r"(?i)\W*(?:if|since|because|as|at this|this|these|it|there|while|though|although|after an?|known|no|none|n/a)\b"
)
ONLY_SEEN = re.compile(
    r"(?i)(?:notic|discover|confirm|observ|receiv|report|start|fail|pag|alert|identif|investigat|check|declar|resolv|"
    r"recover|detect|reali[sz]|suspect|verif|escalat|acknowledg|automat|plann|schedul|decid|not|learn|look|ask|inform|"
    r"post|monitor|continu|elevat|sustain|degrad|affect|unexpect|relat|unrelat|combin|bas|trac|review|join|open|"
    r"contact)"
)


def is_a_deed(words: str) -> bool:
    """Whether the words tell of something done: "we restarted it", "restarting it" or "it was restarted"."""
    words = _OPENING.sub("", words.strip())
    if len(words.split()) > _MOST_WORDS or NO_DEED.match(words):
        return False
    if re.match(r"(?i)[a-z-]{3,}ed ", words) and not ONLY_SEEN.match(words):
        return True
    for verb in VERB.finditer(words):
        before, after = words[: verb.start()], words[verb.end() :]
        is_subordinate = len(before.split()) > _VERB_WITHIN or re.search(r"(?i)\b(?:that|which|rate)\b", before)
        if is_subordinate or _NOT_DONE.search(before):
            return False
        is_past = re.search(r"(?i)ed\b|^(?:set|reset|ran|re-?ran|cut|put|undid|(?:re)?built|shrank)$", verb[0])
        leads = re.fullmatch(r"(?i)(?:(?:an?|the) |\w+ly |.* to |@?[\w.-]+: )?", before) or _DOER.fullmatch(before)
        if is_past or ((leads or verb.lastgroup == "rollback") and not re.match(r" (?:is|was|has|are|were)\b", after)):
            return True
    return False


def doer_of(words: str) -> str:
    words = _OPENING.sub("", words.strip())
    verb = VERB.search(words)
    doer = _DOER.fullmatch(words[: verb.start()]) if verb else None
    is_active = verb and verb[0].islower() and not re.match(r" (?:to|by|on|from|with)\b|\W*$", words[verb.end() :])
    return doer[1] if doer and is_active and not any(map(_NO_DOER.fullmatch, doer[1].split())) else ""


def tidied(words: str) -> str:
    """The bare step: without who took it, and without the words that lead to its result."""
    words = _OPENING.sub("", _OPENING.sub("", words.strip()).removeprefix(doer_of(words)).strip())
    words = re.sub(
        r"(?:[\s,:;.(—–-]|[-=]>|→|\b(?:which|that|this|and|it|but|had|has|was|only|with|result)\b)+$", "", words
    )
    first = words.partition(" ")[0]
    return (capital(words) if VERB.match(words) and first.isalpha() else words)[:STEP_LENGTH]
