"""Every route, from the modules of this folder. A module gives any of three names.

ROUTES            a route, fields that it takes, and the values of each that it must refuse
SHEETS            paths to get that take any text, or no field at all
TESTED_ELSEWHERE  routes with tests of their own
"""

from importlib import import_module
from pkgutil import iter_modules

_TABLES = [vars(import_module(f"{__name__}.{each.name}")) for each in iter_modules(__path__)]

ROUTES = {route: fields for table in _TABLES for route, fields in table.get("ROUTES", {}).items()}
SHEETS = [path for table in _TABLES for path in table.get("SHEETS", ())]
TESTED_ELSEWHERE = [route for table in _TABLES for route in table.get("TESTED_ELSEWHERE", ())]
