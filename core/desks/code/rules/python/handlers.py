"""The functions that answer requests, and which of their parameters a request fills."""

import ast
import re

from core.desks.code.reading.syntax.units import Unit
from core.desks.code.rules.python.callers import Function
from core.desks.code.rules.python.project import Project, dotted
from core.desks.code.rules.values import FIXED, SEGMENT, TEXT, Hole, Trust, Value, unknown

ROUTE = re.compile(r"\.(?:route|get|post|put|patch|delete|websocket|api_route)\(\s*['\"]")
_NUMERIC = re.compile(r"(?:Optional\[)?(?:int|float|bool|(?:uuid\.)?UUID|(?:datetime\.)?date(?:time)?)\]?(?: \| None)?")
_HARMLESS = {"int", "float", "uuid", "slug", "any"}  # converters of a route
_BASES = ("MethodView", "Resource", "RequestHandler")
_VERBS = ("get", "post", "put", "patch", "delete", "head", "options")
_REGISTERS = ("add_url_rule", "add_api_route")
MAY_HAVE_HANDLERS = re.compile(rf"(?:{'|'.join(_BASES)})\s*[,)]|{'|'.join(_REGISTERS)}")


def handlers(tree: ast.Module) -> dict[Function, str]:
    """Each with the code that routes to it, as far as this file shows it."""
    nodes = list(ast.walk(tree))
    calls = [
        one for one in nodes if isinstance(one, ast.Call) and dotted(one.func).endswith((*_REGISTERS, "add_resource"))
    ]
    views = {
        dotted(one.targets[0]): name for one in nodes if isinstance(one, ast.Assign) and (name := _class_of(one.value))
    }
    routes: dict[str, str] = {}
    for call in calls:
        for given in (*call.args, *(keyword.value for keyword in call.keywords)):
            name = _class_of(given) or views.get(dotted(given), dotted(given))
            routes[name] = routes.get(name, "") + ast.unparse(call)
    found: dict[Function, str] = {}
    for node in nodes:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name in routes:
            found[node] = routes[node.name]
        elif isinstance(node, ast.ClassDef) and any(dotted(base).endswith(_BASES) for base in node.bases):
            routed = " ".join([node.name, routes.get(node.name, ""), *map(ast.unparse, node.decorator_list)])
            methods = [one for one in node.body if isinstance(one, ast.FunctionDef | ast.AsyncFunctionDef)]
            found |= {method: routed for method in methods if method.name in _VERBS}
    return found


def parameters(function: Function, routed: str, unit: Unit, project: Project) -> dict[str, Value]:
    routes = routed + " ".join(text for one in function.decorator_list if ROUTE.search(text := ast.unparse(one)))
    given = function.args
    arguments = [a for a in (*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg) if a]
    names = [one.arg for one in arguments if one.arg != "self"]
    # A helper takes the request first too. Unlike a view, it is called by the application's own code.
    is_a_view = len(names) > 1 and names[0] == "request" and not routes
    is_a_view = is_a_view and (function.name in _VERBS or not project.uses(unit, function.name, calls=True))
    defaults = [*zip(reversed(given.args), reversed(given.defaults), strict=False)]
    defaults += [(one, default) for one, default in zip(given.kwonlyargs, given.kw_defaults, strict=True) if default]
    injected = [one for one, default in defaults if isinstance(default, ast.Call) and "Depends" in dotted(default.func)]
    values = {}
    for argument in arguments:
        name, annotation = argument.arg, ast.unparse(argument.annotation) if argument.annotation else ""
        numeric = _NUMERIC.fullmatch(annotation)
        kinds = project.converters.get(name, set()) if is_a_view else _converters(name, routes)
        # Flask fills only what the route names. The rest is a decorator's.
        is_filled = is_a_view or (routes and (kinds or argument is given.kwarg or ".route(" not in routes))
        if "Literal[" in annotation or (routes and numeric) or (kinds and kinds <= _HARMLESS):
            values[name] = FIXED
        elif numeric or name in ("self", "cls", "request") or argument in injected or "Depends(" in annotation:
            values[name] = unknown(name)
        elif is_filled:
            marks = [TEXT] * (is_a_view or annotation in ("", "str"))
            marks += [SEGMENT] * bool(kinds and kinds <= {"str", "string", *_HARMLESS})
            values[name] = Value((Hole(name, Trust.REMOTE, frozenset(marks), (unit.step(argument.lineno),)),))
        else:
            values[name] = unknown(name, Trust.PARAMETER)
    return values


def _converters(name: str, routes: str) -> set[str]:
    found = re.findall(rf"<(?:(\w+)(?:\([^>]*\))?:)?{name}>|\{{{name}(?::(\w+))?\}}", routes)
    return {before or after or "str" for before, after in found}


def _class_of(view: ast.expr) -> str:
    match view:
        case ast.Call(ast.Attribute(owner, "as_view")):
            return dotted(owner)
    return ""
