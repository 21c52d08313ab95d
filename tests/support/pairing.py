"""The server as `reviewtool inbox` starts it, and reviews that agents open in it."""

from urllib.parse import urlsplit

from tests.support import payments
from tests.support.repo import Repo


def ready_link(done):
    assert done.returncode == 0, done.stderr
    return done.stdout.split()[1]


class Desk:
    """`url` pairs a browser, once. It has what `visit` needs of a server."""

    def __init__(self, folder):
        self._anywhere = Repo(folder)
        self.url = self.pairing_link("--port", "0")
        self.origin = f"http://{urlsplit(self.url).netloc}"

    def pairing_link(self, *options):
        return ready_link(self.run("inbox", "--background", "--no-open", *options))

    def run(self, *args, **options):
        return self._anywhere.run(*args, **options)

    def serve(self, name):
        """A new repository, with a change whose review is open."""
        repo = payments.write_change(Repo.create(self._anywhere.root / name))
        repo.link = ready_link(repo.run("serve", "--background", "--no-open"))
        return repo
