import stat

import pytest

from core import api, settings
from core.engine.configuration import save_settings


def test_the_environment_wins_over_secrets_which_win_over_the_page(home, tmp_path, monkeypatch):
    monkeypatch.setattr(settings, "SECRETS_FILE", tmp_path / "secrets.toml")
    monkeypatch.delenv("GROQ_API_KEY")

    def key():
        return settings.load().groq_key.get_secret_value()

    save_settings(api.connect(), {"GROQ_API_KEY": " page\n"})
    assert key() == "page" and stat.S_IMODE((home / "settings.json").stat().st_mode) == 0o600
    settings.SECRETS_FILE.write_text('GROQ_API_KEY = "file"')
    assert key() == "file"
    monkeypatch.setenv("GROQ_API_KEY", "environment")
    assert key() == "environment"


def test_the_current_folder_is_never_read(tmp_path, monkeypatch):
    (tmp_path / ".streamlit").mkdir()
    for name in (".env", ".streamlit/secrets.toml"):
        (tmp_path / name).write_text('PRECEDENT_LLM_URL="http://model.invalid/v1"')
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PRECEDENT_LLM_URL")
    assert settings.load().llm_url != "http://model.invalid/v1"


@pytest.mark.parametrize(
    "change",
    [{"PRECEDENT_LLM_URL": "localhost"}, {"GROQ_API_KEY": "two words"}, {"PRECEDENT_LLM_DEADLINE": "soon"}, {"X": "1"}],
)
def test_a_wrong_setting_is_named_and_not_saved(home, change):
    with pytest.raises(api.BadInput, match=next(iter(change))) as raised:
        save_settings(api.connect(), change)
    assert "two words" not in str(raised.value) and not (home / "settings.json").exists()


def test_a_groq_key_does_not_reach_the_memory_server(monkeypatch):
    monkeypatch.setenv("GROQ_API_KEY", "groq-key")
    assert "groq-key" not in settings.child_environment().values()
