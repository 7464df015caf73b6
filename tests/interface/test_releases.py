"""A program that was written against a release works in every later one."""

import json

import pytest

from tests.interface.offered import RELEASES, breaks, offered


@pytest.mark.parametrize("release", sorted(RELEASES.iterdir()), ids=lambda file: file.stem)
def test_all_that_a_release_offered_is_still_offered(release):
    assert list(breaks(json.loads(release.read_text("utf-8")), offered())) == []


def test_adding_is_no_break_and_each_other_change_is_one():
    then = {"call": {"order": ["a", "b"], "takes": ["a", "b"], "needs": ["a"], "has": ["x"]}}

    def after(**changes):
        return list(breaks(then, {"call": then["call"] | changes, "new": {}}))

    assert after(order=["a", "b", "c"], takes=["a", "b", "c"], needs=[], has=["x", "y"]) == []
    assert after(order=["b", "a"]) == ["call takes its arguments in another order"]
    assert after(takes=["a"], has=[]) == ["call no longer takes b", "call no longer has x"]
    assert after(needs=["a", "b"]) == ["call now needs b"]
    assert list(breaks(then, {})) == ["call is gone"]


def test_the_list_reaches_into_calls_commands_and_fields():
    now = offered()
    assert now["api.answer"]["needs"] == ["caller", "case"]
    assert {"claims.evidence", "memory.state.unavailable"} <= set(now["api.Report"]["has"])
    assert {"word 1", "--json", "--date-order dmy"} <= set(now["precedent ap check"]["takes"])
    assert "--outcome" in now["precedent record (pitch)"]["needs"]
