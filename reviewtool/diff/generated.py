"""Recognises lock files and generated files by their paths."""

import re

_NAMES = frozenset(
    {
        ".pnp.cjs",
        ".pnp.loader.mjs",
        ".terraform.lock.hcl",
        "bun.lockb",
        "cartfile.resolved",
        "go.sum",
        "go.work.sum",
        "npm-shrinkwrap.json",
        "package-lock.json",
        "package.resolved",
        "packages.lock.json",
        "pnpm-lock.yaml",
        "pylock.toml",
    }
)
_ENDINGS = re.compile(
    r"(\.lock|\.lockfile|[.-]min\.(js|css)|\.(m?js|css)\.map|\.pb\.(go|cc|h|swift)|\.pb\.gw\.go"
    r"|_pb2(_grpc)?\.pyi?|_pb\.(js|d\.ts)|\.(g|freezed)\.dart|\.designer\.(cs|vb)"
    r"|\.pyc|[._]generated\.\w+)$"
)
_FOLDERS = frozenset({"node_modules", "__generated__"})


def looks_generated(path: str) -> bool:
    *folders, name = path.lower().split("/")
    return name in _NAMES or bool(_ENDINGS.search(name)) or not _FOLDERS.isdisjoint(folders)
