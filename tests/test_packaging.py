"""An installed reviewtool has everything that the checkout has."""

import os
import re
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from tests.support import payments
from tests.support.repo import Repo
from tests.support.server import Server

ROOT = Path(__file__).parents[1]


def python(*args, **options):
    done = subprocess.run([sys.executable, *args], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel_from_the_sdist(folder):
    python("-m", "build", "--no-isolation", "--outdir", folder, ROOT)
    return next(folder.glob("*.whl"))


def git_url(folder):
    python("-m", "build", "--no-isolation", "--sdist", "--outdir", folder, ROOT)
    with tarfile.open(next(folder.glob("*.tar.gz"))) as sdist:
        clone = Repo.create(folder / "clone")
        for member in filter(tarfile.TarInfo.isfile, sdist):
            clone.write(member.name.partition("/")[2], sdist.extractfile(member).read())
    clone.commit()
    return f"git+{clone.root.as_uri()}"


@pytest.mark.slow
@pytest.mark.parametrize("source", [wheel_from_the_sdist, git_url])
def test_an_install_outside_the_checkout_serves_the_page_and_its_assets(source, repo, tmp_path):
    site = tmp_path / "site"
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--no-compile"]
    python("-m", "pip", "install", *offline, "--target", site, source(tmp_path / "dist"))
    env = {**os.environ, "PYTHONPATH": str(site)}
    where = "from reviewtool.base.resources import resource as r; print(r('static'), r('SKILL.md'))"
    assert python("-c", where, env=env, cwd=tmp_path).split() == [
        str(site / "reviewtool" / name) for name in ("static", "SKILL.md")
    ]

    with Server(payments.write_change(repo), "demo", env=env) as server:
        page = server.client.get("/").text
        assert '<span class="k">def</span>' in page
        assert 'data-card="question"' in page
        prefix = re.search(r'data-static="([^"]+)"', page)[1]
        assets = {*re.findall(r'"(/static/\w+/[^"]+)"', page), f"{prefix}/vendor/mermaid/LICENSE"}
        assert len(assets) > 20
        assert {server.client.get(asset).status_code for asset in assets} == {200}
        assert server.client.post("/ui/request?need=quiz").status_code == 200
