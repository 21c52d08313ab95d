"""Maps file names to Pygments lexers, for files where Pygments' own guess is wrong or missing."""

import re
from pathlib import PurePosixPath

PLAIN = "text"

_BY_NAME = {
    ".babelrc": "json",
    ".env": "bash",
    ".eslintrc": "json",
    ".gitconfig": "ini",
    "cargo.lock": "toml",
    "cmakelists.txt": "cmake",
    "containerfile": "docker",
    "dockerfile": "docker",
    "go.mod": "go",
    "go.sum": PLAIN,
    "go.work": "go",
    "jenkinsfile": "groovy",
    "justfile": "make",
    "poetry.lock": "toml",
    "uv.lock": "toml",
}
_SUFFIXES = {
    "bash": ".sh .bash .zsh .env",
    "c": ".c .h",
    "cpp": ".cc .cpp .cxx .hh .hpp",
    "csharp": ".cs",
    "css": ".css",
    "docker": ".dockerfile",
    "fsharp": ".fs",
    "html": ".html .htm .svelte .vue .astro",
    "html+jinja": ".jinja .jinja2 .j2",
    "ini": ".ini .cfg",
    "javascript": ".js .mjs .cjs",
    "json": ".json .jsonc .json5 .jsonl .ipynb .webmanifest",
    "jsx": ".jsx",
    "markdown": ".md .mdx",
    "objective-c": ".m",
    "perl": ".pl .pm",
    "php": ".php",
    "python": ".py .pyi",
    "r": ".r",
    "sql": ".sql",
    "typescript": ".ts .mts .cts",
    "xml": ".xml .svg .xsl .xslt .plist .csproj",
    PLAIN: ".txt .log .csv .tsv .lock",
}
_BY_SUFFIX = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_BY_INTERPRETER = {"python": "python", "node": "javascript", "nodejs": "javascript", "ruby": "ruby"}
_BY_INTERPRETER |= dict.fromkeys(("sh", "bash", "dash", "ksh", "zsh"), "bash")


def language_of(path: str, first_line: str = "") -> str | None:
    """Returns the lexer's name, or None to let Pygments choose by the file's name."""
    file = PurePosixPath(path.lower())
    if known := _BY_NAME.get(file.name) or _BY_SUFFIX.get(file.suffix):
        return known
    if not file.suffix and first_line.startswith("#!"):
        programs = re.findall(r"[a-z]+", first_line)
        return next(filter(None, map(_BY_INTERPRETER.get, reversed(programs))), None)
    return None


def language_named(name: str) -> str:
    """Returns the lexer's name for a Markdown fence's label, which may be a file extension."""
    name = name.strip().lower()
    return _BY_SUFFIX.get(f".{name}", name) or PLAIN
