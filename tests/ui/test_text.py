from core.ui.text import prose


def test_a_sign_stays_with_its_amount_and_markup_stays_text():
    assert prose("<b>fell</b> -£120, $1-$2") == '&lt;b&gt;fell&lt;/b&gt; <span class="p-unbroken">-£1</span>20, $1-$2'
