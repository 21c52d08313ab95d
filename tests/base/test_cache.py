from reviewtool.base.cache import Cache


def test_what_was_used_longest_ago_goes_first():
    cache = Cache(4, len)
    cache.put("a", "xx")
    cache.put("b", "xx")
    cache.get("a")
    cache.put("c", "x")
    assert [cache.get(key) for key in "abc"] == ["xx", None, "x"]


def test_a_replaced_value_gives_its_room_back():
    cache = Cache(4, len)
    for key, value in [("a", "xxx"), ("a", "x"), ("b", "xxx")]:
        cache.put(key, value)
    assert cache.get("a") == "x"


def test_the_newest_value_stays_whatever_it_weighs():
    cache = Cache(1, len)
    assert cache.get_or_make("a", lambda: "heavy") == cache.get_or_make("a", str) == "heavy"
