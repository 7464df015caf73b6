"""The rules, and a form for each kind of check, with a box to try a draft against it."""

from functools import partial
from typing import Any

import streamlit as st

from core.desks.post.records.checks import MIDNIGHT, OPENING, WORDING, Check
from core.desks.post.records.levels import DAYS, PARTS
from core.desks.post.records.networks import titles
from core.desks.post.rules.breaches import COUNTABLE, unusable
from core.desks.post.service import rulebook
from core.desks.post.service.rulebook import RuleLine
from core.desks.post.view.results import FORMATS
from core.ui import layout, shell
from core.ui.text import Badge, errors_shown, faint, notice, table

_KINDS = {
    "count": "How many, or how long", "ban": "Words that are banned", "require": "Words that are required",
    "spelling": "An exact spelling", "discount": "The largest discount", "link_tags": "Tags on every link",
    "closed": "Days that we are closed", "hours": "Hours to post in", "avoid": "Never plan", "prefer": "Prefer",
    "pattern": "A regular expression",
}  # fmt: skip
_TERMS = {
    "ban": "Words or phrases", "require": "Any one of these", "spelling": "The right spelling, then any wrong ones",
    "link_tags": "Tags, such as utm_source", "closed": "Weekdays, or dates such as 25 December",
}  # fmt: skip
_LEVELS = {"format": FORMATS, "weekday": list(DAYS), "hour": list(PARTS), "topic": []}
_PLACES = {None: "Anywhere", "start": "At the start", "end": "At the end"}


def rules() -> None:
    me = shell.caller()
    layout.section("Rules")
    lines = rulebook.rules(me)
    none = "No rule is on record yet. Say each as you would to a new colleague."
    table(["Rule", "", "What is checked"], [_row(rule) for rule in lines], none)
    if not me.may("manager", "post"):
        return
    with st.form(shell.slot("new rule", len(lines)), border=False), errors_shown():  # a saved rule empties it
        words = st.text_input("A new rule", placeholder="We are closed on Mondays")
        if st.form_submit_button("Add the rule"):
            shell.done(f"Added. {rulebook.add_rule(me, words).read_as}")
    if (
        me.services.model
        and any(rule.status == "to_check" for rule in lines)
        and st.button("Have the model propose checks")
    ):
        with st.spinner("Reading the rules"):
            rulebook.propose_checks(me)
        st.rerun()
    by_key = {rule.key: rule for rule in lines}
    waiting = next((place for place, rule in enumerate(lines) if rule.status == "to_check" and rule.checks), None)
    if lines and (
        key := st.selectbox("Set what a rule checks, or drop it", by_key, waiting, lambda key: by_key[key].text)
    ):
        with st.container(border=True), errors_shown():
            _meaning(by_key[key])


def _row(rule: RuleLine) -> tuple[str, Badge, str]:
    if rule.replaced_by:
        return rule.text, Badge("input", "replaced"), f"By the newer “{rule.replaced_by}”"
    state = "to confirm" if rule.status == "to_check" and rule.checks else "reminder"
    return rule.text, Badge("ok", "checked") if rule.checked else Badge("caution", state), rule.read_as


def _meaning(rule: RuleLine) -> None:
    me, slot = shell.caller(), shell.slot("meaning", rule.key, rule.read_as)
    size = st.number_input("Checks", 0, max(len(rule.checks), 8), max(len(rule.checks), 1), key=slot, width=130)
    given = [*rule.checks, *[Check(kind="count", what="hashtags")] * size][:size]
    checks = [_check(f"{slot}:{place}", check) for place, check in enumerate(given)]
    fault = next(filter(None, map(unusable, checks)), None)
    faint(fault or f"This means: {'; '.join(check.words() for check in checks) or 'a reminder'}.")
    if (draft := st.text_area("Try a draft against it", key=f"{slot}:try")) and not fault:
        faults = rulebook.try_checks(checks, draft)
        notice(
            "warning" if faults else "success",
            f"It breaks the rule: {'; '.join(faults)}." if faults else "It keeps the rule.",
        )
    with layout.row():
        confirm = partial(rulebook.confirm_rule, me, rule.key)
        meant = None if checks == rule.checks else checks
        for label, action, done in (
            ("Confirm", partial(confirm, meant), "Confirmed"),
            ("Keep as a reminder", partial(confirm, []), "Kept as a reminder"),
            ("Drop the rule", partial(rulebook.drop_rule, me, rule.key), "Dropped"),
        ):
            first = label == "Confirm"
            pressed = partial(shell.attempt, action, f"{done}: {rule.text}")
            st.button(label, type="primary" if first else "secondary", disabled=first and bool(fault), on_click=pressed)


def _check(slot: str, given: Check) -> Check:
    kinds = {given.kind: given.kind.capitalize(), **_KINDS}
    kind = st.selectbox("Kind of check", kinds, format_func=kinds.__getitem__, key=f"{slot}:kind")
    was = given if kind == given.kind else Check.model_validate({"kind": kind, "what": WORDING})
    slot, networks = f"{slot}:{kind}", titles()
    with layout.row("bottom"):
        fields = _fields(slot, was)
        if kind in ("count", "ban", "require"):
            place = list(_PLACES).index(was.place)
            fields["place"] = st.selectbox("Where", _PLACES, place, _PLACES.__getitem__, key=f"{slot}:place", width=140)
        fields["when"] = _words("Only in posts that mention", was.when, f"{slot}:when")
        fields["networks"] = st.multiselect(
            "Only on", networks, was.networks, networks.__getitem__, key=f"{slot}:on", width=220
        )
    return Check.model_validate(dict(was) | fields)


def _fields(slot: str, was: Check) -> dict[str, Any]:
    def number(label: str, value: int | None, most: int | None = None) -> int | None:
        return st.number_input(label, 0, most, value, 1, key=f"{slot}:{label}", width=130)

    def one_of(label: str, options: list[str]) -> str:
        return st.selectbox(label, options, options.index(was.what) if was.what in options else 0, key=slot, width=200)

    match was.kind:
        case "count":
            what = one_of("Of what", list(COUNTABLE))
            return {"what": what, "least": number("At least", was.least), "most": number("At most", was.most)}
        case "discount":
            return {"what": "discount", "most": number("Percent off", was.most, 100)}
        case "hours":
            hours = st.slider("Hours", 0.0, 24.0, ((was.least or 0) / 60, (was.most or MIDNIGHT) / 60), 0.25, key=slot)
            return {"what": "hour", "least": round(60 * hours[0]), "most": round(60 * hours[1])}
        case "avoid" | "prefer":
            what = one_of("Which", list(_LEVELS))
            return {
                "what": what,
                "terms": _words("These", was.terms if what == was.what else (), f"{slot}:{what}", _LEVELS[what]),
            }
        case "pattern":
            pattern = st.text_input("What must not match", "".join(was.terms[:1]), key=slot)
            return {"terms": [pattern], "what": st.text_input("Its name", was.what, key=f"{slot}:name")}
        case "closed":
            return {"what": OPENING, "terms": _words(_TERMS[was.kind], was.terms, slot, list(DAYS))}
    return {"terms": _words(_TERMS.get(was.kind, "Words"), was.terms, slot)}


def _words(label: str, given: tuple[str, ...], key: str, offered: list[str] | None = None) -> list[str]:
    options = dict.fromkeys([*given, *(offered or ())])
    return st.multiselect(label, options, given, key=key, accept_new_options=True, placeholder="Type one", width=260)
