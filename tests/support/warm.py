"""Importing this does the work that every start of reviewtool would repeat."""

from importlib import import_module
from pkgutil import walk_packages

import reviewtool
from reviewtool.base.fields import Model
from reviewtool.web import assets, templates

_LIBRARIES = ("anyio._backends._asyncio", "uvicorn.protocols.http.auto", "uvicorn.lifespan.on")


def _build(model):
    model.model_rebuild()
    for each in model.__subclasses__():
        _build(each)


for _module in walk_packages(reviewtool.__path__, "reviewtool."):
    if not _module.name.endswith("__main__") and "mcp" not in _module.name:
        import_module(_module.name)
for _name in _LIBRARIES:
    import_module(_name)
_build(Model)
for _name in templates._environment().list_templates():
    templates._environment().get_template(_name)
assets.styles()
assets.modules()
