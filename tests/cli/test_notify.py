from reviewtool.inbox.service import stored_service
from tests.support.receiver import SECRET, Receiver
from tests.support.server import server_pid


def test_it_stores_the_url_sends_a_test_and_starts_no_server(repo):
    with Receiver() as phone:
        for args, stdin in (([phone.url], ""), (["-"], f"{phone.url}\n")):
            done = repo.run("inbox", "--notify", *args, stdin=stdin)
            assert done.returncode == 0 and SECRET not in done.stdout + done.stderr
            assert stored_service().url == phone.url and server_pid() is None
            assert repo.run("inbox", "--notify", "none").returncode == 0
            assert stored_service() is None
        assert phone.titles == ["reviewtool"] * 2


def test_a_failed_test_keeps_the_url_and_a_bad_url_changes_nothing(repo):
    with Receiver() as phone:
        phone.status = 404
        failed = repo.run("inbox", "--notify", phone.url)
    assert failed.returncode == 1 and "status 404" in failed.stderr
    refusals = [
        repo.run("inbox", "--notify", *args)
        for args in ([f"nothing://{SECRET}"], [""], ["none", "--phone"])
    ]
    assert [each.returncode for each in refusals] == [2, 2, 2]
    assert not any(SECRET in each.stdout + each.stderr for each in [failed, *refusals])
    assert stored_service().url == phone.url
