import pytest

from reviewtool.base import limits
from reviewtool.base.errors import BadInput
from reviewtool.review.reviewer import requests
from reviewtool.review.reviewer.prompts import load_library

PROMPT = "# Sécurité\n\nAsk about trust.\nKeep it short.\n"


@pytest.fixture
def folder(home):
    folder = home / ".config" / "reviewtool" / "quizzes"
    folder.mkdir(parents=True)
    return folder


def test_the_built_in_quiz_prompt_is_short_and_keeps_its_essentials():
    (prompt,) = load_library("quiz").prompts
    assert len(prompt.body) <= 500
    for essential in (
        "`reviewtool quiz",
        "Do not edit any file, and do not suggest edits",
        "could change my verdict",
        "`choices`",
        "Nothing here would surprise you",
    ):
        assert essential in prompt.body


def test_suggestions_have_a_library_of_their_own(folder):
    (folder / "security.md").write_text(PROMPT)
    (prompt,) = load_library("suggest").prompts
    assert "`reviewtool suggest" in prompt.body


def test_the_users_prompts_are_added_and_override_by_file_name(folder):
    (folder / "api-design.md").write_text("Ask about names.")
    (folder / "default.md").write_text("# Mine\nAsk anything.")
    (folder / "notes.txt").write_text("Not a prompt.")
    prompts = [(each.title, each.body) for each in load_library("quiz").prompts]
    assert prompts == [("Mine", "Ask anything."), ("Api design", "Ask about names.")]


def test_the_environment_names_another_folder(folder, tmp_path, monkeypatch):
    (folder / "home.md").write_text(PROMPT)
    (tmp_path / "team.md").write_text(PROMPT)
    monkeypatch.setenv("REVIEWTOOL_QUIZZES_DIR", str(tmp_path))
    assert [each.name for each in load_library("quiz").prompts] == ["default", "team"]
    monkeypatch.setenv("REVIEWTOOL_QUIZZES_DIR", str(tmp_path / "gone"))
    assert "not a folder" in load_library("quiz").problems[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_prompt_reads_the_same_however_it_was_saved(folder, encoding, ending):
    (folder / "security.md").write_bytes(PROMPT.replace("\n", ending).encode(encoding))
    prompt = load_library("quiz").get("security")
    assert (prompt.title, prompt.body) == ("Sécurité", "Ask about trust.\nKeep it short.")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b" \n", "is empty"),
        (PROMPT.encode("latin-1"), "Save it as UTF-8"),
        (b"x" * (limits.PROMPT_CHARS + 1), "is over 20,000 characters"),
    ],
    ids=["empty", "latin-1", "long"],
)
def test_a_prompt_that_cannot_be_used_is_reported_and_the_built_in_one_stays(
    folder, content, cause
):
    (folder / "default.md").write_bytes(content)
    library = load_library("quiz")
    assert "reviewtool quiz" in library.get(None).body
    assert "default.md" in library.problems[0] and cause in library.problems[0]


def test_the_chosen_prompt_is_what_the_agent_gets(scene, folder):
    (folder / "security.md").write_text(PROMPT)
    requests.request(scene.review, scene.review.change(), "quiz", prompt_name="security")
    assert scene.watch()["queue"][0]["body"] == "Ask about trust.\nKeep it short."
    with pytest.raises(BadInput, match="no prompt named"):
        requests.request(scene.review, scene.review.change(), "quiz", prompt_name="../x")
