"""Importing this does the work that every start of reviewtool would repeat."""

from importlib import import_module
from pkgutil import walk_packages

import reviewtool
from reviewtool.server.workers.warm_up import warm_up

for _module in walk_packages(reviewtool.__path__, "reviewtool."):
    if not _module.name.endswith("__main__") and "mcp" not in _module.name:
        import_module(_module.name)
for _name in ("uvicorn.protocols.http.auto", "uvicorn.lifespan.off"):
    import_module(_name)
list(warm_up())
