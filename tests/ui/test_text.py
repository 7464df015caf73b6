from core.ui.text import prose, table


def test_a_sign_stays_with_its_amount_and_markup_stays_text():
    assert prose("<b>fell</b> -£120, $1-$2") == '&lt;b&gt;fell&lt;/b&gt; <span class="p-unbroken">-£1</span>20, $1-$2'


def test_a_table_of_short_cells_is_stacked_on_a_phone_only_when_asked(monkeypatch):
    drawn = []
    monkeypatch.setattr("streamlit.html", drawn.append)
    for stacked in (False, True):
        table(["Measure", "Finding"], [["Checks run", "memory helps"]], stacked=stacked)
    assert ["p-wordy" in html for html in drawn] == [False, True]
