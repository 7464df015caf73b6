import re
import shlex

import pytest

from core import settings
from tests.support.commands import precedent

PAGES = [settings.APP_FOLDER / "README.md", *sorted((settings.APP_FOLDER / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "(?:sh|python)")], ids=lambda page: page.name)
def test_the_examples_run(page, memory, monkeypatch):
    monkeypatch.chdir(settings.APP_FOLDER)
    for line in "".join(blocks(page, "sh")).splitlines():
        program, *arguments = shlex.split(line, comments=True)
        if program == "./run" and arguments not in ([], ["test"]):
            ran = precedent(*arguments)
            assert ran.status == 0, ran.err
    for code in blocks(page, "python"):
        exec(code, {})


def test_every_setting_is_documented():
    text = (settings.APP_FOLDER / "docs" / "settings.md").read_text("utf-8")
    assert [name for name in settings.VARIABLES if name not in text and "MEMORY_LLM" not in name] == []
