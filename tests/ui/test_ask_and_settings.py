import pytest

from core import api, settings
from tests.engine.test_counts import DEALS
from tests.support.files import table
from tests.support.servers import completion
from tests.ui.test_pages import alone, opened, text_of  # noqa: F401


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def pressed(app, label, **tab):
    labelled(app.main.button, label).click()
    return run(app, **tab)


def run(app, **tab):
    for key, label in tab.items():
        app.session_state[key] = label
    return text_of(app.run())


def test_a_count_that_was_not_understood_is_finished_in_its_controls_and_links_its_records():
    api.import_file(api.connect(), "investments", table(DEALS))
    app, tab = opened("memory"), {"memory_tab": "Ask memory"}
    run(app, **tab)
    labelled(app.text_input, "Your question").set_value("How many food deals went bust?")
    assert "Nothing was counted" in pressed(app, "Ask", **tab)
    assert labelled(app.multiselect, "Sector").value == ["Food"]
    labelled(app.multiselect, "Outcome").set_value(["written off"])
    shown = pressed(app, "Count", **tab)
    assert '<div class="p-title">2 deals</div>' in shown and "kind=investments&amp;key=a2" in shown


def test_a_refused_setting_keeps_what_was_typed_and_is_named_by_its_label(model, monkeypatch):
    monkeypatch.setenv("HINDSIGHT_API_URL", "")
    monkeypatch.setattr("core.memory.embedded.server.EmbeddedServer.start", lambda *_, **__: None)
    app, tab = opened("settings"), {"settings_tab": "Memory"}
    labelled(app.text_input, "Tokens for one call").set_value("lots")
    assert "“Tokens for one call”: it must be a whole number" in pressed(app, "Save and test")
    assert labelled(app.text_input, "Tokens for one call").value == "lots"
    model.script = [completion("Yes", headers={"x-ratelimit-limit-tokens": "8000"})]
    run(app, **tab)
    labelled(app.toggle, "Reflection and observations").set_value(True)
    assert "8,000 tokens a minute" in pressed(app, "Save", **tab) and not settings.load().reflection


@pytest.mark.parametrize(
    ("label", "typed", "said"),
    [
        ("Smallest cheque", "lots", "Smallest cheque: “lots” is not a clear amount. Write it like 1234.50 or 750K."),
        ("Smallest cheque", "10.000", "is not a clear amount. Write 10000 or 10."),
        ("Smallest cheque", "¥10000", "names a currency, but this figure is in USD."),
        ("Currency of the cheques", "beads", "“beads” is not a currency. Use a code such as USD."),
    ],
)
def test_a_refused_threshold_is_quoted_in_a_whole_sentence_and_stays_in_its_field(label, typed, said):
    app, tab = opened("settings", tab="Thresholds"), {"settings_tab": "Thresholds"}
    labelled(app.text_input, label).set_value(typed)
    assert said in pressed(app, "Save", **tab) and labelled(app.text_input, label).value == typed
