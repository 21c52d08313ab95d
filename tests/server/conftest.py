from urllib.parse import parse_qs, urlsplit

import httpx
import pytest

from tests.support import command, payments
from tests.support.repo import Repo


class Browser(httpx.Client):
    """Opens a link as a browser does, and then has the page's address as its base."""

    def __init__(self, link):
        origin = f"http://{urlsplit(link).netloc}"
        super().__init__(headers={"Origin": origin}, timeout=60, trust_env=False, verify=False)
        self.origin = origin
        self.path = self.get(link).headers["location"]
        self.base_url = origin + self.path


class Machine:
    """One user's commands and browsers, with the real server."""

    def __init__(self, folder):
        self.folder = folder
        self.run = Repo(folder).run
        self.browsers = []

    def link(self, *args, repo=None):
        done = (repo or self).run(*args, "--background", "--no-open")
        assert done.returncode == 0, done.stderr
        return done.stdout.split()[1]

    def serve(self, name, *options):
        """A new repository with an open review. Its `page` is a browser that opened the link."""
        repo = payments.write_change(Repo.create(self.folder / name))
        repo.write("name.txt", f"only in {name}\n")
        repo.link = self.link("serve", "--port", "0", *options, repo=repo)
        repo.token = parse_qs(urlsplit(repo.link).query)["token"][0]
        repo.page = self.open(repo.link)
        repo.key = repo.page.path.split("/")[-2]
        return repo

    def open(self, link):
        self.browsers.append(Browser(link))
        return self.browsers[-1]

    def pair(self):
        return self.open(self.link("inbox", "--port", "0"))


@pytest.fixture
def machine(tmp_path, monkeypatch):
    monkeypatch.setenv(command.NO_COLOURS, "1")
    machine = Machine(tmp_path)
    yield machine
    for browser in machine.browsers:
        browser.close()
