"""Finds safety checks (a decorator, a call or a raise) removed from code that otherwise stays."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from reviewtool.leads.excerpts import Edit, Excerpt
from reviewtool.leads.facts import Fact, fact
from reviewtool.leads.handlers import FAILS
from reviewtool.leads.lexer import terms_in, without_logging, without_strings, words_in

ACCESS = words_in(
    "auth authn authz authenticate authenticated authentication authorize authorise authorized "
    "authorization permission permissions perm perms permitted privilege role roles acl can admin "
    "staff superuser sudo owner tenant login logged csrf protect secured guards restrict"
)
# These words mark a name as an access check only along with a word from _CHECKS: `verify_token`.
_CREDENTIALS = words_in("access token signature jwt password origin scope scopes user policy")
# Names such as `setOwner` or `login_url`, which mention access but do not check it.
_OTHER_JOB = re.compile(
    r"""(?x) ^(?i:set|register|add|remove|clear|save|store|update|create|render|log(?!in|ged))
    | (?i:view|url|path|callback|form|name|message)$"""
)
_CHECKS = words_in(
    "check checks validate validates validated validation validator valid verify ensure enforce "
    "assert require requires required must invariant preconditions sanitize escape quote throttle "
    "safe secure helmet"
)
# Regexes for levels of access control, weakest first: optional, logged in, role, admin.
_RANKS = (
    r"except:|unless:|optional|Optional(?![\[<.])|jwt\.decode|\bpublic[A-Z]",
    r"(?i)auth|login|jwt|user|protected[A-Z]",
    r"(?i)role|perm(?!ission_classes)|owner",
    r"(?i)admin|staff|superuser",
)
# Matches, as a lookahead, a Ruby class-level hook such as `before_action :check`.
_HOOK = r"(?=\w*(?:before|around|valid|auth|protect|requir)\w*!? :\w)"
_DECORATOR = re.compile(rf"(?:@(?![\w.]+ *[^\w\s(.])|#\[|{_HOOK})([\w.:]*\w)")
# Decorators and attributes that only describe code, so removing one is not reported.
_DESCRIBES = words_in(
    "override overload deprecated suppress warnings nullable doc docs api schema allow expect cfg "
    "derive inline use exhaustive static staticmethod classmethod abstractmethod property setter "
    "getter data dataclass final"
)
_STATEMENT = re.compile(r"(?:await |if err :?= )?([\w.:@]*\w)(?:[!?]?(?:\(|$)|!? (?![=:+|-]))")
_SAFEGUARD = re.compile(
    r"""(?ix) \b(?:where|filter\w*|find\w*|get\w*)\b .*?  # a query that is kept to one user's rows
      \b((?:user|org|account|author)(?:_?id)?) (?:\ ?=|:)
    | \b(current_user)\.\w+\.(?:find|where) | Depends\((\w*user)
    | \b(protectedProcedure) | :\ (CurrentUser)\b
    | \b(timingSafeEqual|secure_compare|compare_digest|(?-i:jwt))\b"""
)
# Matches lines, such as routes or conditions, where a name may check access without being called.
_GATES = re.compile(
    r"""(?x) ["']/ | (?i:use|with|layer|wrap|depends)\( | permission_classes | Handler:
    | ^(?:class|return|if|unless)\b | && | \ and\ """
)
# Matches lines to skip: imports, `skip_*` hooks, type-narrowing asserts, and raises.
_OTHERS = re.compile(
    r"""(?x) (?:import|from|use|pub\ use|require(?:_relative)?|skip_\w+)\  | export\ \{
    | .*\brequire\(['"]
    | assert\ .*(?:None|instance) | (?:raise|throw|return\ Err|return\ Promise)\b"""
)
_EXIT = re.compile(r"(?!.* (?:if|unless) )(?:raise|throw|return|panic|bail)\b|if err != nil")
_DECLARES = re.compile(
    r"(?m)^(?![@#])(?:.*[;{:]|.*: .*,|[\w ]+[?!]?: [^,]+|(?:def|class|end)\b.*)$"
)
_ROUTE = r"""["']/[^"']*"""
_LINES = 8


def removals(excerpt: Excerpt) -> Iterator[Fact]:
    side = excerpt.side
    for span, line in excerpt.changed_lines():
        function, edit = side.function_at(span.start), side.edit_at(span.start)
        if len(edit.lines) > _LINES or not side.stays(span.start):
            continue
        is_branch = re.match(r"(?:if|unless)\b(?! err)", line)
        if is_branch and (FAILS.search(edit.code) or _only_logs(edit.code.partition(line)[2])):
            # Skip an `if` that raises (guards.py reports those) or that only logs.
            continue
        is_above = not function or span.start < function.header.start
        is_decorator = is_above and bool(_DECORATOR.match(line))
        if is_decorator and not function and _DECLARES.search(without_strings(edit.code)):
            continue  # the decorator was removed along with its field or class
        # A route definition has no function name, so identify it by its URL path.
        place = (function and function.name, *re.findall(_ROUTE, line))
        for name, kind, is_sure in _candidates(line, is_decorator, edit):
            is_lone = side.is_alone(span.start) and name not in side.opposite_words
            is_plain = is_sure and len(edit.lines) < 3 and name not in words_in(edit.opposite)
            # A safety check also counts as removed if a short line with no check replaced it.
            put = terms_in(" ".join(edit.other_words))
            is_swapped = len(edit.lines) == 1 and len(put) < 3 and not put & (ACCESS | _CHECKS)
            is_swapped = is_swapped and bool(kind == "guard/call" or _SAFEGUARD.search(line))
            is_lost = (is_lone and is_swapped) or (not put and (is_lone or is_plain))
            is_access = kind.startswith("permissions")
            is_trimmed = {name} <= words_in(edit.opposite) < words_in(line) and side.name == "old"
            is_trimmed = is_trimmed and is_decorator and is_sure
            is_demoted = is_trimmed or (is_access and is_demotion(edit.code, edit.opposite))
            changed = "permissions/changed" if is_access else "guard/narrowed"
            found = fact(
                excerpt,
                span,
                line if kind == "guard/call" else name,
                kind=changed if is_demoted else kind if is_lost else "",
                identity=(place, name, is_demoted),
                trace="" if is_above else line,
                keywords=set()
                if is_demoted or (is_decorator and function)
                else side.distinctive(name),
            )
            # Claim all the adjacent changed lines, so that other rules do not also warn of them.
            yield found if is_decorator else replace(found, changed=edit.lines)


def _only_logs(body: str) -> bool:
    return words_in(without_logging(body)) <= {"end"} < words_in(body) | {"end"}


def _candidates(line: str, is_decorator: bool, edit: Edit) -> Iterator[tuple[str, str, bool]]:
    """Yield (name, warning kind, whether it is surely a check) for the line's likely checks."""
    is_all_that_went = edit.code.startswith(line) and len(edit.lines) <= 5
    is_exit = _EXIT.match(line) and (FAILS.search(edit.code) or line.startswith("if"))
    if is_all_that_went and is_exit and not FAILS.search(edit.opposite):
        yield line, "error-swallowed/exit", False
    if _OTHERS.match(line):
        return
    code = without_logging(line)
    form = (_DECORATOR if is_decorator else _STATEMENT).match(code)
    callee = form[1] if form else ""
    for name in (names := re.findall(r"[A-Za-z_]\w*", code)):
        terms = terms_in(name)
        is_access = terms & ACCESS or (terms & _CREDENTIALS and terms & _CHECKS)
        if not is_access or _OTHER_JOB.search(name):
            continue
        is_used = is_decorator or name == callee or _GATES.search(line)
        if is_used or re.search(rf"{name}(?:!?\(|\?|=|::)|(?:@|\w: &?){name}", code):
            yield name, "permissions/guard", is_decorator or name in callee
    if found := _SAFEGUARD.search(line):
        yield found[found.lastindex or 0], "permissions/guard", False
    if is_decorator and not terms_in(callee) & _DESCRIBES:
        # Report the decorator's name, or for Ruby's `before_action :check`, the second name.
        yield names[code[0] not in "@#"], "guard/mark", bool(terms_in(code) & _CHECKS)
    for name in () if is_decorator else (callee, *re.findall(r"@\w+|[\w.]+(?=!?\()", code)):
        if terms_in(name) & _CHECKS or re.search(r"(?i)(?:schema|body|input)\.parse$", name):
            yield re.split(r"\W", name)[-1], "guard/call", name == callee


def is_demotion(before: str, after: str) -> bool:
    """Whether an access check was replaced by a weaker one, such as admin by any user."""
    if "\n" in before + after or len(words_in(before) ^ words_in(after)) > 4:
        return False
    texts = [re.sub(_ROUTE, "", each) for each in (before, after)]
    was, now = ([n for n, x in enumerate(_RANKS) if re.search(x, text)] for text in texts)
    return bool(was and now) and (max(now) < max(was) > 1 or min(now) == 0 < min(was))
