"""English words by class: those that cannot change an answer, those that always can, and those for a move."""

import re

FALL = (
    r"drop(?:s|ped|ping)?(?:[ -]?off)?|f[ae]ll(?:s|en|ing)?(?:[ -]?off)?|down(?:turn)?|declin\w+|decreas\w+|"
    r"dip(?:s|ped|ping)?|slump\w*|low(?:er)?|sh?[rua]+nk|shrink(?:s|ing)?|lose|tank(?:ed|ing)?|plung\w+|plummet\w*|"
    r"short(?:fall)?|miss(?:ed)?|below|under|behind|crash(?:ed)?|collaps\w+|slid\w*|slip(?:s|ped|ping)?|weak\w*|bad|"
    r"poor|soft(?:er)?|slow\w*|fewer|less|worse|crater(?:ed)?|tumbl\w+|sink(?:ing)?|(?:nose)?dived?|sag(?:ged)?|"
    r"smaller|quiet(?:er)?|reduc(?:ed|tion)|trail(?:ed)?|lag(?:ged)?|underperform\w*|eas(?:ed|ing)|cool(?:ed)?"
)
RISE = (
    r"r[io]sen?|rising|up(?:tick|lift|swing)?|increas\w+|jump\w*|spik\w+|gr[eo]w(?:n|th|ing)?|surg(?:e|ed|ing)|"
    r"high(?:er)?|climb\w*|soar\w*|beat|above|ahead|gain\w*|strong\w*|more|better|(?:sky)?rocket\w*|bump|boom(?:ed)?|"
    r"(?:take|took|taken) off|(?:shoot|shot|pick(?:ed)?) up|rebound\w*|bounce(?:d)?(?: back)?|recover(?:ed)?|bigger|"
    r"larger|greater|busier|exceed\w*|outperform\w*|outpac\w+|leap(?:t|ed)?"
)
MOVES = f"(?i){FALL}|{RISE}"


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Articles, pronouns, auxiliaries, and the prepositions and conjunctions that only join what else is read.
GRAMMAR = _set("""
    a an the this that these those it its itself they them their there here we us our ours i me my you your s m d ve ll
    re am is are was were be been being do does did done doing have has had having can could would should might will
    shall in on at of for to by with from into over during across within throughout between about around and or but so
    as then than vs v versus against relative why what whats how where which who whether come such some any anyone
    someone something anything everything all both also too just only even still again yet already
""")
# Verbs and nouns of asking why, and of changing in no particular direction.
_ASKING = _set("""
    happen happens happened happening go goes went gone going change changed changes changing move moves moved moving
    movement movements shift shifts shifted swing swung differ differs differed different differently difference gap
    variance vary varied trend trended trending evolve evolved fared perform performed performing
    performance explain explains explained explaining explanation tell show give help walk understand know want need
    like wonder wondering curious ask asks asked asking see saw notice noticed look looks looked looking seem seems
    seemed feel feels appear appears find figure figures numbers dig investigate analyse analyze analysis check
    compare compared comparing comparison cause caused causing causes root reason reasons behind drove driven driving
    drive drives driver drivers factor factors contribute contributed contributing contributor contributors
    responsible blame led came get got getting make made sell sold story idea ideas thoughts clue wrong off
    breakdown summary summarise summarize please pls plz thanks thx hi hey ok okay quick question
""")
# Words of degree and stress.
_DEGREE = _set("""
    much very really far way lot bit little slightly significantly sharply sharp steeply steep suddenly sudden badly
    well big huge massive massively dramatic dramatically noticeably unusually unexpectedly roughly nearly almost
    approximately exactly actually mainly mostly main biggest key total overall altogether combined general particular
    specifically terms quite pretty hard fast
""")
IDLE = GRAMMAR | _ASKING | _DEGREE
NEGATIONS = _set("not no non t never neither nor without except excluding excl exclude ex outside minus other")
# They pick rows or times, so none of them is a name for the metric.
NARROWING = NEGATIONS | _set("""
    each every per top bottom most least best worst first last next new old same before after since until when if
    spring summer autumn fall winter season holiday holidays weekend weekends weekday weekdays morning mornings
    afternoon afternoons evening evenings night nights hour hours day days week weeks month months quarter quarters
    year years today tonight lately recently usual normal peak growth
""")
# What follows one of these is in a filter's place.
BEFORE_A_FILTER = (
    rf"(?:in|for|at|on|from|to|with|among|during|over|by|via|than|vs|only|{'|'.join(sorted(NEGATIONS))})(?: the| our)?"
)


def is_everyday(word: str) -> bool:
    return word.casefold() in {*IDLE, "new", "other", "yes", "no"} or bool(re.fullmatch(MOVES, word))
