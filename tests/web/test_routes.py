import pytest
from starlette.routing import Route

from tests.web.route_tables import ROUTES, SHEETS, TESTED_ELSEWHERE


def test_every_route_is_tried_here_or_has_tests_of_its_own(page):
    routes = {
        f"{method} {route.path}"
        for route in page.app.routes
        if isinstance(route, Route)
        for method in route.methods - {"HEAD"}
    }
    assert routes == {*ROUTES, *(f"GET {path}" for path in SHEETS), *TESTED_ELSEWHERE}


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.slow
def test_a_bad_field_is_refused_in_words_and_nothing_is_written(busy, route):
    (method, path), (good, bad) = route.split(), ROUTES[route]

    def send(fields):
        return busy.client.request(
            method, path, **{"data" if method == "POST" else "params": fields}
        )

    before = busy.files_on_disk()
    for name, values in bad.items():
        for value in values:
            reply = send({**(good or {}), name: value})
            assert reply.status_code == 400, (name, value[:80], reply.text)
            assert 10 < len(reply.text) < 400, (name, value[:80], reply.text)
    assert busy.files_on_disk() == before
    assert good is None or send(good).status_code == 200


def test_a_body_that_is_no_form_is_refused(busy):
    before = busy.files_on_disk()
    for body in (
        {"files": {"body": ("a.txt", b"Why?")}, "data": {"id": "c1"}},
        {"content": b"\xff", "headers": {"content-type": "multipart/form-data; boundary=x"}},
        {"content": b"\xff", "headers": {"content-type": "multipart/form-data"}},
        {"json": {"id": "c1", "body": "Why?"}},
    ):
        assert busy.client.post("/ui/reply", **body).status_code == 400
    assert busy.files_on_disk() == before
