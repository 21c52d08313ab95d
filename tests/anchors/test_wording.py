import pytest

from reviewtool.anchors.wording import find_wording

TEXT = "İİ Please **retry** failed\n charges. Don’t touch `refund` if x < 5. 請求を再試行して"


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        ("Retry failed charges.", "retry** failed\n charges"),
        ("don't touch refund", "Don’t touch `refund"),
        ("請求を再試行", "請求を再試行"),
        ("if x > 5", None),
        ("retry charges", None),
        ('" ."', None),
    ],
)
def test_a_quote_is_found_whatever_its_dress_but_not_reworded(quote, found):
    where = find_wording(quote, TEXT)
    assert (where and TEXT[where.start : where.stop]) == found
