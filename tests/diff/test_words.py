import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewtool.diff.change import Line
from reviewtool.diff.words import changed_words

KINDS = {"-": "removed", "+": "added", " ": "context"}


def lines_of(rows):
    return [Line(KINDS[row[0]], None, None, row[1:]) for row in rows]


def marked(*rows):
    lines = lines_of(rows)
    return {i: [lines[i].text[a:b] for a, b in spans] for i, spans in changed_words(lines).items()}


def test_a_removed_line_is_paired_with_the_added_line_most_like_it():
    assert marked(
        "-    return gateway.submit(order)",
        "+    for attempt in range(RETRIES):",
        "+        with suppress(Timeout):",
        "+            return gateway.submit(order, key=uuid4())",
        "+    raise PaymentFailed(order.id)",
    ) == {3: [", key=uuid4()"]}


def test_whole_words_are_marked_on_both_sides():
    assert marked("-timeout = 30", "+timeout = 300") == {0: ["30"], 1: ["300"]}


def test_neighbouring_changed_words_make_one_mark():
    assert marked("-# retry the failed call once more", "+# retry the failed call three times") == {
        0: ["once more"],
        1: ["three times"],
    }


def test_indentation_is_marked_when_nothing_else_changed():
    assert marked("-run()", "+    run()") == {1: ["    "]}


def test_unlike_lines_are_not_marked():
    assert marked("-return gateway.submit(order)", "+for attempt in range(RETRIES):") == {}


def test_lines_are_not_paired_across_context():
    assert marked("-timeout = 30", " x", "+timeout = 60") == {}


@pytest.mark.parametrize(
    ("line", "old", "new"),
    [
        ("倉庫の在庫は毎週{}曜日に数えます。", "月", "火"),
        ("仓库的库存在每周{}清点并且上报。", "一", "二"),
        ("在庫をかぞえ{}", "ます", "た"),
        ("设置timeout为{}秒", "30", "60"),
        ("ｿｳｺﾉ{}ｲｺｦｶｿﾞｴﾙ", "ｻ", "ｻﾞ"),
        ("เรานับสินค้าในคลังทุกวัน{}ตอนเช้า", "พุธ", "ศุกร์"),
        ("เรานับสินค้าในคลังที่{}าวทุกวัน", "ข้", "ข่"),
        ("យើងរាប់ទំនិញ{}ងឃ្លាំងរាល់ថ្ងៃ", "ក្នុ", "ក្រុ"),
        ("창고의 재고는 매주 {} 셉니다", "월요일에", "화요일에"),
        ("हम हर {} को सामान गिनते हैं", "सोमवार", "मंगलवार"),
        ("we meet at the {} on Monday", "cafe\u0301", "cafe\u0300"),
        ("نعد المخزون كل يوم {} صباحا", "الاِثْنَيْن", "الثُّلاثاء"),
        ("ما هر روز کالا را {} و ثبت", "می\u200cشماریم", "می\u200cفروشیم"),
        ("אנחנו סופרים כל יום {} בבוקר", "שֵׁנִי", "שִׁשִּׁי"),
        ("the team is {} today", "👩\u200d💻", "👩\u200d🔬"),
        ("the team says {} today", "👍🏻", "👍🏿"),
        ("we ship to 🇫🇷{} today", "🇩🇪", "🇩🇰"),
        ("we send {} today", "❤", "❤\ufe0f"),
    ],
)
def test_a_mark_is_a_word_or_a_whole_character_in_any_script(line, old, new):
    assert marked(f"-{line.format(old)}", f"+{line.format(new)}") == {0: [old], 1: [new]}


def test_unlike_sentences_of_a_small_alphabet_are_not_marked():
    old = "เรานับสินค้าในคลังทุกวันจันทร์ตอนเช้าและส่งรายงานให้ผู้จัดการ"
    new = "การชำระเงินจะลองใหม่สามครั้งก่อนที่รายการสั่งของจะล้มเหลวในวันนั้น"
    assert marked(f"-{old}", f"+{new}") == {}


@pytest.mark.parametrize(("before", "after"), [(30, 0), (120, 0), (100, 50_000)])
def test_a_word_is_marked_wherever_a_long_line_is_shown(before, after):
    def line(word):
        return "The keeper walks round a pen each day. " * before + word + " and so on" * after

    assert marked(f"-{line('goats')}", f"+{line('geese.')}") == {0: ["goats"], 1: ["geese."]}


def test_a_line_that_differs_all_over_is_not_marked():
    assert marked("-" + "one, two, 3, " * 300, "+" + "one, two, 4, " * 300) == {}


@pytest.mark.timeout(20)
def test_a_run_of_thousands_of_lines_is_paired_in_order():
    rows = [f"{sign}value_{n} = {v}" for sign, v in ("-1", "+2") for n in range(3000)]
    assert marked(*rows) == {n: ["1" if n < 3000 else "2"] for n in range(6000)}


@given(
    st.lists(
        st.tuples(st.sampled_from("-+ "), st.text("ab (é😀\t月\u0301\u200d🇩", max_size=12)).map(
            "".join
        )
    )
)
def test_marks_lie_in_order_inside_changed_lines(rows):
    lines = lines_of(rows)
    for index, spans in changed_words(lines).items():
        edges = [edge for span in spans for edge in span]
        assert edges == sorted(set(edges))
        assert edges[-1] <= len(lines[index].text)
        assert lines[index].kind != "context"
