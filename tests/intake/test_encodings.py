import gzip
import io

import bs4.dammit
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.desks.code.reading.files import decoded
from core.desks.metric.reading.tables.cells import SMALL
from core.desks.metric.reading.tables.frame import read_frame
from core.errors import Ambiguous, BadInput
from core.intake.encodings import ENCODINGS, decode, decode_document, decode_pieces, encoding_of, known_encoding
from core.intake.files import Upload, stream_text, tidy, tidy_pieces
from core.intake.options import ReadOptions
from core.intake.sheets import read_sheets


def log(data, encoding=None):
    return "".join(stream_text("a.log", io.BytesIO(data), encoding))


def cut(whole, size):
    return [whole[start : start + size] for start in range(0, len(whole), size)]


@pytest.mark.parametrize(
    ("saved", "chosen", "used"),
    [
        ("utf-8", None, "utf-8"),
        ("utf-8-sig", "cp1250", "utf-8"),
        ("utf-16", None, "utf-16-le"),
        ("utf-32", None, "utf-32-le"),
        ("utf-16-be", "UTF-16BE", "utf-16-be"),
        ("cp1250", "Windows-1250", "cp1250"),
    ],
)
def test_a_table_names_the_encoding_in_which_it_was_read(saved, chosen, used):
    data = "city,n\nŁódź,1\n".encode(saved)
    [sheet] = read_sheets(Upload("a.csv", data, chosen))
    assert (sheet.rows[1].cells, sheet.encoding) == (["Łódź", "1"], used)
    assert log(data, chosen) == "city,n\nŁódź,1\n"


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_each_encoding_on_offer_can_be_chosen(encoding):
    assert decode("a", "a,b\n".encode(encoding), encoding)[:2] == ("a,b\n", known_encoding(encoding))
    assert known_encoding(encoding) == encoding


@pytest.mark.parametrize(
    ("chosen", "message"),
    [("klingon", "no encoding"), ("base64", "no encoding"), ("utf-8", "not text in"), ("utf-16", "not text in")],
)
def test_an_unknown_or_wrong_encoding_is_named(chosen, message):
    data = "Müller\r\n".encode("cp1252")
    for read in (Upload("a", data, chosen).text, lambda: log(data, chosen), lambda: decoded(Upload("a", data, chosen))):
        with pytest.raises(BadInput, match=message):
            read()


@pytest.mark.parametrize("encoding", ["cp932", "utf-16-le"])
def test_text_in_no_usual_encoding_is_asked_about_and_no_detector_runs(encoding, monkeypatch):
    asked = []
    monkeypatch.setattr(bs4.dammit, "_chardet_dammit", asked.append)
    text = "city,note\nTokyo,東京、大阪\n"
    with pytest.raises(Ambiguous) as open_point:
        Upload("a.csv", text.encode(encoding)).text()
    assert encoding in open_point.value.choices and not asked
    assert Upload("a.csv", text.encode(encoding), encoding).text() == text


@given(st.text("aé€ü\n", min_size=1), st.sampled_from(["utf-8", "cp1252", "utf-16"]), st.integers(4, 9))
def test_pieces_read_as_the_whole_does_wherever_they_are_cut(text, saved, size):
    pieces = cut(f"id{text}".encode(saved), size)
    whole = decode("a", b"".join(pieces))
    assert encoding_of("a", pieces) == whole.encoding
    assert "".join(decode_pieces("a", pieces, whole.encoding)) == whole.text


@given(st.lists(st.sampled_from(["a", "e\u0301", "\u00a0", "\u200b", "\n", "\r\n", "\r\r\n", "\r"])), st.data())
def test_pieces_are_tidied_as_the_whole_is(parts, data):
    text = "a\n" + "".join(parts)
    place = data.draw(st.integers(2, len(text)))
    assert "".join(tidy_pieces("a", [text[:place], text[place:]])) == tidy(text)


@pytest.mark.parametrize("lines", [1, 40_000])
def test_a_log_of_any_length_keeps_each_program_s_accents(lines):
    data = b"INFO all is well\r\n" * lines + "Müller\n".encode("cp1252") + "Łódź\n".encode()
    assert log(data) == log(gzip.compress(data)) == "INFO all is well\n" * lines + "Müller\nŁódź\n"


@pytest.mark.parametrize("rows", [3, SMALL // 20])
@pytest.mark.parametrize(
    ("saved", "chosen", "city"), [("cp1252", None, "Köln"), ("cp1251", "cp1251", "Москва"), ("utf-16", None, "Łódź")]
)
def test_a_metric_s_table_reads_the_same_at_any_length(rows, saved, chosen, city):
    import pandas

    text = "day,city,sales\r\n" + "2026-01-05,Bristol,10\r\n" * rows + f"2026-01-06,{city}\u00a0Ost,20\r\n"
    frame = read_frame(Upload("a.csv", text.encode(saved)), ReadOptions(encoding=chosen))
    assert list(pandas.read_parquet(frame.path).city.unique()) == ["Bristol", f"{city} Ost"]


def test_code_is_read_as_it_declares_or_as_chosen():
    text = "# coding: cp1251\nname = 'Москва'\n"
    assert decoded(Upload("a.py", text.encode("cp1251"))) == (text, "cp1251")
    assert decoded(Upload("a.js", "// Łódź\n".encode("cp1250"), "cp1250")) == ("// Łódź\n", "cp1250")


@pytest.mark.parametrize(("city", "saved"), [("Москва", "cp1251"), ("Αθήνα", "cp1253"), ("Wrocław", "cp1250")])
def test_another_code_page_is_asked_about_and_not_read_with_wrong_letters(city, saved):
    data = f"city\n{city}\n".encode(saved)
    for read in (lambda: decode_document("a.csv", data), lambda: encoding_of("a.csv", [data])):
        with pytest.raises(Ambiguous) as asked:
            read()
        assert {saved, "cp1252"} <= asked.value.choices.keys()
    assert city in decode_document("a.csv", data, saved).text


def test_western_words_are_not_asked_about():
    text = "Größe,12 m³,¿Qué?,„Übermaß“,créée,Þórður,pää-äänenkannattaja,«\xa0été\xa0»,¾in"
    assert decode_document("a.csv", text.encode("cp1252")).text == text
