import ast
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.desks.code.patterns import Source, TooGeneral, learn
from core.errors import BadInput
from tests.support.pattern_pairs import read

PAIRS = read(Path(__file__).with_name("pairs.txt").read_text("utf-8"))
MEAN = (
    "def f(xs):\n    return sum(xs) / len(xs)",
    "def f(xs):\n    if not xs:\n        return 0\n    return sum(xs) / len(xs)",
)
SOUP = st.lists(
    st.sampled_from([line for pair in PAIRS for line in (pair.before + pair.after).splitlines()]), max_size=4
)


def mended(pattern, text, language="python"):
    source = Source(text, language)
    [match] = pattern.find(source)
    return pattern.repair(source, match)


@pytest.mark.parametrize("pair", PAIRS, ids=lambda pair: pair.name)
def test_a_fix_finds_and_mends_its_mistake_elsewhere_and_is_quiet_on_sound_code(pair):
    pattern = learn(pair.before, pair.after, pair.language)
    assert mended(pattern, pair.elsewhere, pair.language) == pair.repaired
    for text in (pair.after, pair.repaired or "", *pair.sound):
        assert pattern.find(Source(text, pair.language)) == []


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        ("x = 1", "x = 2", "too general"),
        ("return a + b", "return a - b", "too general"),
        ("total = price + tax\nsave(total)", "total = price - tax\nsave(total)", "too general"),
        ("if a:\n    b()", "if not a:\n    b()", "too general"),
        ("d.get(k)", "d.get(k, 0)", "too general"),
        ("return True", "return False", "too general"),
        ("def f(a):\n    return a", "def g(b: int):\n    # The same.\n    return b", "only names"),
        ("", "x = 1", "only adds"),
        ("x = (", "x = 1", "before the fix does not parse"),
        ("x = 1" + " + 1" * 3000, "x = 2", "parse|deeply"),
    ],
    ids=range(10),
)
def test_a_fix_that_teaches_nothing_is_refused_with_the_reason(before, after, words):
    with pytest.raises(TooGeneral, match=words):
        learn(before, after, "python")


def test_a_missing_key_is_no_precedent_for_a_place_in_a_list():
    pattern = learn("n = row['qty']", "n = row.get('qty', 0)", at_a_crash=True)
    assert [len(pattern.find(Source(text, "python"))) for text in ("v['a']", "v[k]", "v[3]", "v[-1]")] == [1, 1, 0, 0]


def test_a_tally_that_crashed_gets_the_default_of_an_earlier_one():
    pattern = learn("d[k] += 1", "d[k] = d.get(k, 0) + 1", at_a_crash=True)
    assert mended(pattern, "seen[word] += 1") == "seen[word] = seen.get(word, 0) + 1"


@pytest.mark.parametrize(
    ("before", "after", "crashed", "repaired"),
    [
        ("c = u['a']['b']", "c = u.get('a', {}).get('b')", "s = e['x']['y']", "s = e.get('x', {}).get('y')"),
        ("del cache[key]", "cache.pop(key, None)", "del seen[n]", "seen.pop(n, None)"),
        (
            "def f(r):\n    return r['a'] * 2",
            "def f(r):\n    if 'a' not in r:\n        return 0\n    return r['a'] * 2",
            "def g(e):\n    return e['b'] * 2",
            "def g(e):\n    if 'b' not in e:\n        return 0\n    return e['b'] * 2",
        ),
    ],
)
def test_a_missing_key_is_repaired_with_this_codes_own_keys(before, after, crashed, repaired):
    assert mended(learn(before, after, at_a_crash=True), crashed) == repaired


def test_another_language_is_refused_and_never_searched():
    with pytest.raises(BadInput, match="not from go"):
        learn("a", "b", "go")
    assert learn(*MEAN, "python").find(Source(MEAN[0], "ruby")) == []


def test_a_file_without_the_patterns_words_is_not_parsed():
    source = Source("checksum(x) / len(x), sum\n", "python")
    assert learn(*MEAN, "python").find(source) == [] and "root" not in vars(source)


def test_line_ends_a_byte_order_mark_and_wide_characters_are_kept():
    text = "\ufeffdef f(größen):\r\n\treturn '€', sum(größen) / len(größen)\r\n"
    guard = "\tif not größen:\r\n\t\treturn 0\r\n"
    assert mended(learn(*MEAN, "python"), text) == text.replace("\treturn", f"{guard}\treturn")


def test_each_of_two_matches_on_a_line_has_its_own_repair():
    pattern, source = (
        learn("yaml.load(x)", "yaml.safe_load(x)", "python"),
        Source("import yaml\nyaml.load(a), yaml.load(b)", "py"),
    )
    lines = [pattern.repair(source, match).splitlines()[1] for match in pattern.find(source)]
    assert lines == ["yaml.safe_load(a), yaml.load(b)", "yaml.load(a), yaml.safe_load(b)"]


@pytest.mark.parametrize(
    "text",
    [
        "mean = sum(xs) / len(xs)\n",
        "def f():\n    return sum(read()) / len(read())\n",
        "def f():\n    while True:\n        xs = read()\n        put(sum(xs) / len(xs))\n        time.sleep(5)\n",
        "def f(xs): return sum(xs) / len(xs)\n",
    ],
)
def test_a_guard_that_has_no_sound_place_is_not_offered(text):
    assert mended(learn(*MEAN, "python"), text) is None


@pytest.mark.parametrize(
    ("opening", "is_guard"),
    [
        ("if len(xs) < 3: return", True),
        ("if xs is None or not len(xs): return", True),
        ("if len(xs) != 2: raise ValueError", True),
        ("if xs == []: return", True),
        ("if xs.empty: return", True),
        ("if not xs: xs = [0]", True),
        ("xs = xs or [0]", True),
        ("if xs: pass\n    else: return", True),
        ("if len(xs) > 100: raise ValueError", False),
        ("if len(xs) == 1: return xs[0]", False),
        ("if xs: return 1", False),
        ("if strict and not xs: return", False),
        ("if xs.closed: return", False),
        ("if not ys: return", False),
    ],
)
def test_only_a_test_that_rules_out_the_empty_case_is_a_guard(opening, is_guard):
    source = Source(f"def f(xs):\n    {opening}\n    return sum(xs) / len(xs)\n", "python")
    assert len(learn(*MEAN, "python").find(source)) == (not is_guard)


@given(st.sampled_from(["a + b", "a if b else c", "-a", "a ** b", "not a", "a.b", "a or b", "a < b", "a % b"]))
def test_a_repair_keeps_the_meaning_of_what_it_carries(operand):
    pattern = learn("cents = to_cents(amount)", "cents = amount * 100", "python")
    repaired = mended(pattern, f"x = 2 ** to_cents({operand})\n")
    assert ast.dump(ast.parse(repaired)) == ast.dump(ast.parse(f"x = 2 ** (({operand}) * 100)"))


@given(st.from_regex(r"[a-z]{1,8}_[a-z]{2}", fullmatch=True), st.integers(0, 5))
def test_a_match_follows_its_code_under_any_name_and_to_any_line(name, blanks):
    before, after = ("\n" * blanks + re.sub(r"\bxs\b", name, text) for text in MEAN)
    pattern = learn(*MEAN, "python")
    assert [match.line for match in pattern.find(Source(before, "python"))] == [blanks + 2]
    assert mended(pattern, before) == after


@given(SOUP, SOUP, SOUP, st.sampled_from(["python", "typescript"]))
def test_any_fix_is_learned_or_refused_and_any_repair_parses(shared, olds, news, language):
    before, after = "\n".join([*shared, *olds]), "\n".join([*shared, *news])
    try:
        pattern = learn(before, after, language)
    except TooGeneral as refusal:
        assert str(refusal)
        return
    source = Source(before, language)
    repairs = [pattern.repair(source, match) for match in pattern.find(source)]
    assert all(Source(text, language).root for text in repairs if text)


def test_a_site_that_fits_only_in_part_is_no_match():
    before = "def f(a, b):\n    late = b.hour + b.minute / 60\n    clip(late)\n    gap = b - a\n"
    before += "    spent = gap.seconds\n    if spent == 59:\n        spent += 1\n    return spent\n"
    after = "def f(a, b):\n    spent = 0\n    late = b.hour + b.minute / (6 * 10)\n    if late >= 24:\n"
    after += "        spent += 1\n    clip(late)\n    gap = b - a\n    spent += gap.seconds\n    return spent\n"
    assert [match.line for match in learn(before, after).find(Source(before, "python"))] == [2]
