"""Which language a file is in."""

import ast
import re
import textwrap
import unicodedata
import warnings
from pathlib import PurePosixPath

from core.desks.code.case import CHECKED, DIFF, JAVASCRIPT, PROSE, PYTHON, SETTINGS, TYPESCRIPT, UNKNOWN

_SUFFIXES = {
    PYTHON: "py pyw pyi py3 wsgi", JAVASCRIPT: "js jsx mjs cjs", TYPESCRIPT: "ts tsx mts cts", DIFF: "diff patch",
    "go": "go", "java": "java jsp", "kotlin": "kt kts", "scala": "scala", "groovy": "groovy gradle", "c": "c h",
    "c++": "cc cpp cxx hpp hh", "c#": "cs cshtml", "rust": "rs", "ruby": "rb erb rake", "php": "php phtml",
    "swift": "swift", "objective-c": "m mm", "perl": "pl pm", "lua": "lua", "r": "r", "dart": "dart",
    "elixir": "ex exs", "erlang": "erl", "haskell": "hs", "clojure": "clj", "julia": "jl", "solidity": "sol",
    "shell": "sh bash zsh", "powershell": "ps1", "batch": "bat cmd", "sql": "sql", "terraform": "tf",
    "html": "html htm jinja j2", "vue": "vue", "svelte": "svelte", "cython": "pyx pxd", "notebook": "ipynb",
    "visual basic": "vb vbs", "fortran": "f90", "cobol": "cbl cob", "zig": "zig",
    SETTINGS: "env ini cfg conf toml yaml yml properties json jsonl xml pem key npmrc pypirc tfvars sarif",
    PROSE: "md rst txt csv tsv lock log css scss svg map typed in po gitignore gitattributes editorconfig",
}  # fmt: skip
_BY_SUFFIX = {suffix: language for language, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_PROSE_NAMES = re.compile(r"(?i)licen[cs]e|readme|notice|authors|changelog|changes|copying|codeowners|\.\w+$")
_DIFF = re.compile(r"^--- .*\n\+\+\+ .*\n@@ -\d", re.MULTILINE)
_DIFF_START = re.compile(r"\s*(?:diff |--- |Index: |From [0-9a-f]{7}|commit [0-9a-f]{7})")
_OTHERS = re.compile(
    r"^[ \t]*(?:package [\w.]+;?$|<\?php|#include|using [\w.]+;|func \w+\(|fn \w+\(|public (?:static|class)|end$)", re.M
)
_LIKE_PYTHON = re.compile(r"^[ \t]*(?:(?:async )?def \w+\(|class \w+.*:$|from [\w.]+ import |import [\w.]+$)", re.M)
_LIKE_SCRIPT = re.compile(r"\b(?:const|let|var) [\w{\[]|\bfunction\b|=>|\brequire\(|\bdocument\.|\bconsole\.|===")
_LIKE_TYPES = re.compile(r"\w\??: (?:string|number|boolean|any|void|[A-Z]\w+)\b|\binterface \w+")
_TEST = re.compile(r"(?:^|/)(?:tests?/|__tests__/|test_|(?:conftest|tests)\.py)|[._](?:tests?|spec)\.\w+$")
_TOOLING = re.compile(
    r"(?:^|/)(?:\.(?!env)[\w-]+/|\.gitlab-ci|\.travis|(?:tox\.ini|pyproject\.toml|setup\.cfg|Vagrantfile|Makefile)$)"
    r"|compose[\w.-]*\.ya?ml$|\.(?:dist|template|tpl)$"
)
_ASIDE = {
    "test", "tests", "testing", "testdata", "pytest", "unittest", "unittests", "e2e", "cypress", "playwright", "spec",
    "specs", "fixture", "fixtures", "mock", "mocks", "fake", "factories", "seed", "seeds", "stories", "benchmarks",
    "example", "examples", "sample", "samples", "demo", "doc", "docs", "openapi", "swagger", "locale", "locales",
    "ci", "dev", "development", "local",
}  # fmt: skip


def named(word: str) -> str:
    """A language from its name or its suffix."""
    word = unicodedata.normalize("NFKC", word).strip().lower().strip(".")
    others = {"python3": PYTHON, "python 3": PYTHON, "node": JAVASCRIPT, "nodejs": JAVASCRIPT, "node.js": JAVASCRIPT}
    return others.get(word) or _BY_SUFFIX.get(word, word)


def language_of(path: str, text: str, chosen: bool = False) -> str:
    """By the name, else by the look. `chosen` is a file that a person singled out, so a .txt may hold code."""
    name = PurePosixPath(path).name.lower()
    known = SETTINGS if name.startswith(".env") else _BY_SUFFIX.get(name.rpartition(".")[2]) if "." in name else None
    if known and not (chosen and name.endswith(".txt")):
        return known
    if text.startswith("#!"):
        first = text.partition("\n")[0]
        return PYTHON if "python" in first else JAVASCRIPT if "node" in first else "shell"
    if chosen:
        return guessed(text)
    return PROSE if _PROSE_NAMES.match(name) else UNKNOWN


def language_of_a_fix(stated: str, before: str, after: str, path: str = "") -> str:
    """As stated, else by its file's name, else by its look. Most fragments that could be anything are Python."""
    signs = (language_of(path, ""), guessed(before), guessed(after))
    return named(stated) or next((language for language in signs if language in CHECKED), PYTHON)


def guessed(text: str) -> str:
    if _DIFF_START.match(text) and _DIFF.search(text):
        return DIFF
    tree = parsed(textwrap.dedent(text))
    if tree and any(isinstance(node, ast.stmt | ast.Call) and type(node) is not ast.Expr for node in ast.walk(tree)):
        return JAVASCRIPT if text.rstrip().endswith(";") and not _LIKE_PYTHON.search(text) else PYTHON
    if _OTHERS.search(text):
        return UNKNOWN
    if _LIKE_PYTHON.search(text):
        return PYTHON
    if _LIKE_SCRIPT.search(text):
        return TYPESCRIPT if _LIKE_TYPES.search(text) else JAVASCRIPT
    return UNKNOWN


def parsed(text: str) -> ast.Module | None:
    """Python's syntax tree, or None where this interpreter cannot make one."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def ships(path: str) -> bool:
    """Whether nothing in its path says that it serves only tests, examples, builds or a developer's machine."""
    return not (is_test(path) or _TOOLING.search(path) or _ASIDE & set(re.findall(r"e2e|[a-z]+", path.lower())))
