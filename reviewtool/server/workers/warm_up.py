"""Imports modules and fills caches in the fork server, so that every worker starts with them."""

from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from reviewtool.base.fields import Model
from reviewtool.leads import find_leads
from reviewtool.sources.targets.target import Target
from reviewtool.web import assets, templates
from reviewtool.web.prose import prose
from reviewtool.web.routes import all_routes

# Modules that are imported lazily when a review is opened or its page is rendered.
_MODULES = (
    "watchfiles",
    "mdit_py_plugins.dollarmath",
    "mdit_py_plugins.footnote",
    "mdit_py_plugins.gfm_autolink",
    "reviewtool.sources.resolver",
    "reviewtool.sources.outgrown",
    "reviewtool.sources.git_source",
    "reviewtool.checkpoints.repository",
)
_SAMPLE_PATHS = ("a.py", "test_a.py", "a.ts", "a.test.ts")
_SAMPLE_EDIT = """--- a/{0}
+++ b/{0}
@@ -1,4 +1,4 @@
 def test_a(a):
-    if a > 1: raise Error("a")
-    assert a == 1
+    if a > 2: raise Error("b")
+    assert a == 2
     return a
"""


def warm_up() -> Iterator[bool]:
    """Preloads modules and templates, yielding after each step so that the caller can fork."""
    all_routes()
    yield True
    yield from preload_page()
    for path in _SAMPLE_PATHS:
        with suppress(OSError):
            _search_sample(path)
        yield True
    models = Model.__subclasses__()
    for model in models:
        models += model.__subclasses__()
        model.model_rebuild()
        yield True


def preload_page() -> Iterator[bool]:
    for name in _MODULES:
        import_module(name)
        yield True
    assets.styles("css/review.css")
    assets.modules("js/main.js")
    prose("")
    environment = templates.environment()
    for name in environment.list_templates():
        environment.get_template(name)
        yield True


def _search_sample(path: str) -> None:
    """Runs the risky-edit checks on a tiny patch, only to compile their regexes in advance."""
    from reviewtool.sources.patch_source import PATCH_NAME, PatchSource

    with TemporaryDirectory(prefix="reviewtool-") as name:
        (folder := Path(name)).joinpath(PATCH_NAME).write_text(_SAMPLE_EDIT.format(path))
        find_leads(PatchSource(folder, Target("patch"), folder).read())
