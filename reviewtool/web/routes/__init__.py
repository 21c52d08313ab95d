"""HTTP routes of a review's page. Every module here that defines a `routes` list is served."""

from importlib import import_module
from pkgutil import iter_modules

from starlette.routing import Route


def all_routes() -> list[Route]:
    modules = (import_module(f"{__name__}.{each.name}") for each in iter_modules(__path__))
    return [route for module in modules for route in getattr(module, "routes", ())]
