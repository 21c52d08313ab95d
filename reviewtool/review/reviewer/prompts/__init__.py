"""Loads the prompts that ask an agent for a quiz, tour or suggestions. Users can override them."""

import os
from pathlib import Path

from msgspec import Struct

from reviewtool.base import limits
from reviewtool.base.errors import BadInput
from reviewtool.base.text import decode_text
from reviewtool.base.user_folder import config_folder
from reviewtool.records.comment import RequestNeed as RequestNeed

DEFAULT = "default"
_FOLDERS = {"quiz": "quizzes", "suggest": "suggestions", "tour": "tours"}


class RequestPrompt(Struct, frozen=True):
    name: str
    title: str
    body: str


class PromptLibrary(Struct, frozen=True):
    prompts: tuple[RequestPrompt, ...]  # the available prompts, with the default first
    problems: tuple[str, ...]

    def get(self, name: str | None) -> RequestPrompt:
        for prompt in self.prompts:
            if prompt.name == (name or DEFAULT):
                return prompt
        raise BadInput(f"There is no prompt named {name!r:.80} any more. Pick another.")


def load_library(need: RequestNeed) -> PromptLibrary:
    folder = _FOLDERS[need]
    chosen = os.environ.get(f"REVIEWTOOL_{folder.upper()}_DIR")
    own = Path(chosen).expanduser() if chosen else config_folder() / folder
    prompts, problems = {}, []
    if chosen and not own.is_dir():
        problems.append(f"REVIEWTOOL_{folder.upper()}_DIR names {own}, which is not a folder.")
    for path in [*_files(Path(__file__).parent / folder), *_files(own)]:
        try:
            prompts[path.stem] = _read(path)
        except BadInput as problem:
            problems.append(f"A prompt was skipped: {problem}")
        except OSError as error:
            problems.append(f"A prompt was skipped: {path} cannot be read ({error.strerror}).")
    return PromptLibrary(tuple(prompts.values()), tuple(problems))


def _files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*.[mM][dD]") if not path.name.startswith("."))


def _read(path: Path) -> RequestPrompt:
    too_long = BadInput(f"{path} is over {limits.PROMPT_CHARS:,} characters.")
    if path.stat().st_size > 4 * limits.PROMPT_CHARS:
        raise too_long
    text = decode_text(path.read_bytes(), str(path)).strip()
    heading, _, rest = text.partition("\n")
    titled = heading.startswith("# ") and bool(rest.strip())
    if not text:
        raise BadInput(f"{path} is empty.")
    if len(text) > limits.PROMPT_CHARS:
        raise too_long
    title = heading[2:].strip() if titled else path.stem.replace("-", " ").capitalize()
    return RequestPrompt(path.stem, title[:80], rest.strip() if titled else text)
