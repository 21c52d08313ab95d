import pytest

from reviewtool.base.errors import BadInput
from reviewtool.base.text import decode_line, decode_text, guess_encoding

FORMS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le"]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("text", ["{}", "a", '{"a": "é😀"}\n', "x = '在庫'\n"])
def test_what_a_person_saved_reads_the_same_in_every_form_of_unicode(text, form):
    assert decode_text(text.replace("\n", "\r\n").encode(form), "It") == text


def test_what_a_person_saved_is_never_guessed_at():
    with pytest.raises(BadInput, match=r"line 2\)\. Save it as UTF-8"):
        decode_text(b"a\ncaf\xe9\n", "It")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((t, "cp1252") for t in ("é", "déjà été créé", "¿Qué tal, señor?", "åäö ÅÄÖ", "São João")),
        ("“quoted” – for €5 ± 1", "cp1252"),
        ("// 在庫を数える", "cp932"),
        ("// 在庫を数える", "euc_jp"),
        ('label = "库存数量"', "gbk"),
        ("// 計算庫存的數量", "big5"),
        ("// 재고를 계산합니다", "euc_kr"),
        ("// Считаем остатки на складе", "cp1251"),
    ],
)
def test_short_legacy_lines_are_read_right(text, encoding):
    data = text.encode(encoding)
    assert decode_line(data, guess_encoding(data)) == text


def test_bytes_that_mean_nothing_still_differ():
    assert [decode_line(data) for data in (b"a\x81", b"a\x8d")] == ["a\\x81", "a\\x8d"]
