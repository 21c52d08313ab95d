import os
import shutil
from hashlib import sha256
from pathlib import Path

import pytest

from reviewtool.base import limits
from reviewtool.base.errors import BadInput
from reviewtool.review.agent import replies
from reviewtool.review.agent.pictures import take_pictures
from reviewtool.review.agent.tour import submit_tour
from tests.support.payments import write_change
from tests.support.pictures import png
from tests.support.scene import Scene

DIGEST = sha256(png()).hexdigest()


@pytest.fixture
def shot(tmp_path):
    (tmp_path / "a shot.png").write_bytes(png())
    return tmp_path / "a shot.png"


@pytest.mark.parametrize("path", ["a shot.png", "a%20shot.png", "<a shot.png>", 'a shot.png "Hi"'])
def test_a_path_becomes_a_digest(shot, path):
    taken = take_pictures(f"See ![It]({path}).", [shot.parent])
    assert taken == (f"See ![It](picture:{DIGEST}).", [png()])


@pytest.mark.parametrize("path", ["Shot (1).png", r"Shot \(1\).png", "<Shot (1).png>"])
def test_a_path_may_hold_parentheses_and_a_caption_brackets(tmp_path, path):
    (tmp_path / "Shot (1).png").write_bytes(png())
    taken = take_pictures(f"(See ![It [new]]({path}))", [tmp_path])
    assert taken == (f"(See ![It (new)](picture:{DIGEST}))", [png()])


@pytest.mark.parametrize("path", ["Shot (1.png", "a (b (c)).png", 'a"b.png'])
def test_a_path_that_cannot_be_read_is_refused(tmp_path, path):
    with pytest.raises(BadInput, match="write the path as"):
        take_pictures(f"![It]({path})", [tmp_path])


def test_code_urls_quotes_and_stored_pictures_are_left_alone(shot):
    texts = ["`![a](no.png)`", "```\n![a](no.png)\n```", "![a](https://example.invalid/a.png)"]
    texts += [r"\![a](no.png)", f"![a](picture:{DIGEST})"]
    payload = [{"body": text, "quote": "![a](no.png)"} for text in texts]
    assert take_pictures(payload, [shot.parent]) == (payload, [])


def test_only_images_of_a_bounded_size_and_number_are_taken(tmp_path, shot):
    (tmp_path / "notes.png").write_text("<svg/>")
    (tmp_path / "huge.png").write_bytes(png() + bytes(limits.PICTURE_BYTES))
    os.mkfifo(tmp_path / "pipe.png")
    with pytest.raises(BadInput) as refused:
        take_pictures("![](notes.png) ![](huge.png) ![](pipe.png) ![](none.png)", [tmp_path])
    reasons = ["not a PNG", "over 10,000,000 bytes", "no such file", "no such file"]
    assert all(a in b for a, b in zip(reasons, refused.value.problems, strict=True))
    many = "".join(f"![]({'./' * n}{shot.name})" for n in range(limits.PICTURES + 1))
    with pytest.raises(BadInput, match="at most 20 pictures"):
        take_pictures(many, [tmp_path])


def test_a_link_does_not_lead_out_of_the_allowed_folders(tmp_path, shot):
    (inside := tmp_path / "inside").mkdir()
    (inside / "link.png").symlink_to(shot)
    with pytest.raises(BadInput, match="put it under"):
        take_pictures("![](link.png)", [inside], within=[inside])


def test_what_the_server_writes_for_a_model_reads_no_file(scene, shot):
    submit_tour(scene.review, {"summary": f"![It]({shot})"}, model="small")
    replies.reply(scene.review, scene.comment(), f"![It]({shot})")
    assert scene.review.store.load_bytes(DIGEST) is None


@pytest.mark.slow
def test_each_command_copies_its_picture_into_the_store(repo, tmp_path):
    write_change(repo)
    before, shots = repo.git("status", "--short"), [png(9, height) for height in range(1, 5)]
    for number, data in enumerate(shots):
        (tmp_path / f"{number}.png").write_bytes(data)
    refused = repo.run("tour", "--file", "-", stdin={"summary": "![It](../0.png)", "titel": ""})
    assert refused.returncode == 2 and not (repo.root / ".reviewtool").exists()
    repo.json("tour", "--file", "-", stdin={"summary": "![The form](../0.png)"})
    repo.json("comment", "--file", "-", stdin={"kind": "file", "body": "![It](../1.png)"})
    repo.json("reply", "a1", "--body", f"![It]({tmp_path}/2.png)")
    repo.json("done", Scene.of(repo).comment(), "--body", "![It](../3.png)")
    assert repo.git("status", "--short") == before
    assert "> (picture: The form)" in repo.run("export").stdout
    shutil.rmtree(repo.root / ".reviewtool")
    store = Scene.of(repo).review.store
    assert [store.load_bytes(sha256(data).hexdigest()) for data in shots] == shots


def test_the_agent_is_given_a_file_for_the_reviewers_picture(scene):
    with scene.review.writing() as writer:
        writer.keep(png())
    id = scene.comment(
        f"![It](picture:{DIGEST}#xywh=percent:10,20,30.5,40) ![](picture:{'0' * 64})"
    )
    scene.say(id, f"![It](picture:{DIGEST}#xywh=percent:90,0,90,0)")
    first, second = scene.watch()["queue"][0]["pictures"]
    assert first["area"] == {"x": 0.1, "y": 0.2, "w": 0.305, "h": 0.4} and "area" not in second
    assert first["path"].endswith(".png") and Path(first["path"]).read_bytes() == png()
