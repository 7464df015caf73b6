"""Fixes of one expression, and the two questions that say whether ruff's finding matters."""

import ast
import re
from collections.abc import Iterator

from core.desks.code.flaws import Edit, Repair
from core.desks.code.repairs.sites import importing
from core.desks.code.units import Unit
from core.intake.code.languages import SCRIPTS
from core.intake.code.secrets import Secret

Place = tuple[int, int]
_CHANGES = {"append", "add", "extend", "update", "insert", "pop", "remove", "setdefault", "clear", "sort", "popitem"}
_USES_AT_ONCE = re.compile(r"sort|min$|max$|map$|filter$|sub$|apply|reduce|groupby|next$|any$|all$|assert|transform")
_SWAPS = {
    "S501": (r"False$", "True", "Checks the certificate. For a private authority, give its bundle as verify."),
    "S201": (r"True$", "False", "Turns the debugger off."),
    "S507": (r"(?:AutoAdd|Warning)Policy", "RejectPolicy", "Refuses hosts that are not among the known hosts."),
    "S323": (r"_create_unverified_context", "create_default_context", "Uses a context that checks certificates."),
    "F632": (r"\bis not\b|\bis\b", "", "Compares by value."),
}
_KEYWORDS = {
    "S113": ("timeout=30", "Gives up after 30 seconds."),
    "S202": ('filter="data"', "Refuses members that would land outside the folder. Needs Python 3.11.4."),
    "S701": ("autoescape=True", "Escapes what is put into a template."),
}


def for_ruff(unit: Unit, code: str, place: Place) -> Repair | None:
    if not unit.tree:
        return None
    if code == "B006":
        return _fresh_default(unit, place)
    if code in _SWAPS:
        pattern, new, note = _SWAPS[code]
        found = re.compile(pattern).search(unit.text, *place)
        return found and Repair([Edit(*found.span(), new or ("!=" if "not" in found[0] else "=="))], note)
    call = next((node for node in reversed(_around(unit, place)) if isinstance(node, ast.Call)), None)
    if (
        call
        and code == "S506"
        and call.args
        and (found := re.fullmatch(r"(\w+)\.(?:unsafe_|full_)?load(_all)?", unit.source(call.func)))
    ):
        safe = f"{found[1]}.safe_load{found[2] or ''}({unit.source(call.args[0])})"
        return Repair([unit.replace(call, safe)], "Loads plain data only.")
    return _with_keyword(unit, call, *_KEYWORDS[code]) if call and code in _KEYWORDS else None


def literal_eval(unit: Unit, call: ast.Call, whole: bool) -> Repair | None:
    computes = re.search(
        r"(?i)expr|formula|calc|equation|\bcode|script", unit.source(call) + unit.function_name(call.lineno)
    )
    if unit.source(call.func) != "eval" or len(call.args) != 1 or not whole or computes:
        return None
    edits = [unit.replace(call.func, "ast.literal_eval"), *importing(unit, "ast")]
    return Repair(edits, "Reads literals only: numbers, strings, lists and the like. Arithmetic and names are refused.")


def guarded_division(unit: Unit, node: ast.BinOp, statement: ast.stmt) -> Repair | None:
    divisor = ast.unparse(node.right)
    if isinstance(node.op, ast.Mod) or re.search(
        r"\w\(", re.sub(r"\b(?:len|float|split|values|keys|set)\(", "", divisor)
    ):
        return None
    note = "Gives 0 for an empty input. Raise an error instead if 0 would pass for a real result."
    if isinstance(statement, ast.AugAssign) and statement.value is node.right:
        return Repair(
            [unit.replace(node.right, f"{unit.source(node.right)} or 1")],
            "Leaves the total as it is for an empty input.",
        )
    start, end = unit.span(node)
    if (
        not unit.text[start:end].rstrip(") ").endswith(unit.source(node.right).rstrip(") "))
        or "/" not in unit.text[start:end]
    ):
        return None  # Python 3.11 misplaces what is inside a multi-line f-string
    guard = f" if {unit.source(node.right)} else {'0.0' if isinstance(node.op, ast.Div) else '0'}"
    if getattr(statement, "value", None) is node and not isinstance(statement, ast.AugAssign):
        return Repair([Edit(end, end, guard)], note)
    return Repair([Edit(start, end, f"({unit.text[start:end]}{guard})")], note)


def from_the_environment(unit: Unit, secret: Secret, line: int) -> Repair | None:
    name = re.sub(r"\W+|(?<=[a-z])(?=[A-Z])", "_", secret.name).strip("_").upper()
    if unit.file.language in SCRIPTS:
        found = re.compile(rf"([\"'`]){secret.placeholder}\1").search(
            unit.text, unit.start_of(line), unit.start_of(line + 1)
        )
        named = (
            re.search(r"process\.env\.\w+\s*(?=(?:\|\||\?\?)\s*$)", unit.text[unit.start_of(line) : found.start()])
            if found
            else None
        )
        if found and named:
            return Repair(
                [Edit(unit.start_of(line) + len(named.string[: named.end()].rstrip()), found.end(), "")],
                "Drops the fallback.",
            )
        edit = found and Edit(*found.span(), f"process.env.{name or 'SECRET'}")
        return edit and Repair([edit], f"Reads it from the environment variable {name or 'SECRET'}.")
    start = unit.text.find(secret.placeholder, unit.start_of(line))
    if len(chain := _around(unit, (start, start + 1))) < 2:
        return None
    *outer, literal = chain
    if not isinstance(literal, ast.Constant) or isinstance(outer[-1], ast.Expr | ast.JoinedStr | ast.MatchValue):
        return None
    node: ast.expr = literal
    parent, whole = outer[-1], literal.value in (secret.placeholder, secret.placeholder.encode())
    if isinstance(parent, ast.Call) and re.search(r"(?:getenv|environ\.get)$", ast.unparse(parent.func)):
        node, name = parent, str(getattr(parent.args[0], "value", ""))
    elif isinstance(parent, ast.Assign) and isinstance(parent.targets[0], ast.Name) and not (whole and name):
        name = parent.targets[0].id.upper()
    elif not whole:
        name = "DATABASE_URL" if "://" in str(literal.value) else f"{name or 'SECRET'}_SETTING"
    quote = "'" if unit.source(literal).endswith("'") else '"'
    read = f"os.environ[{quote}{name or 'SECRET'}{quote}]" + ".encode()" * isinstance(literal.value, bytes)
    note = f"Reads {'it' if whole else 'the whole text'} from the environment variable {name or 'SECRET'}."
    return Repair([unit.replace(node, read), *importing(unit, "os")], note)


def is_in_a_docstring(unit: Unit, secret: Secret, line: int) -> bool:
    start = unit.text.find(secret.placeholder, unit.start_of(line))
    chain = _around(unit, (start, start + 1)) if start >= 0 else []
    return len(chain) > 2 and isinstance(chain[-1], ast.Constant) and isinstance(chain[-2], ast.Expr)


def default_is_shared(unit: Unit, place: Place) -> bool:
    """A mutable default does harm only if the function changes it, or lets it out."""
    if not (found := _parameter(unit, place)):
        return True
    function, parameter, _ = found
    name = parameter.arg
    if name.startswith("_"):  # no caller is meant to pass it, so it is the function's own store
        return False
    for node in ast.walk(function):
        match node:
            case ast.Call(ast.Attribute(ast.Name(owner) | ast.Subscript(ast.Name(owner)), method)):
                if owner == name and method in _CHANGES:
                    return True
            case ast.Subscript(ast.Name(owner), _, ast.Store() | ast.Del()) | ast.AugAssign(ast.Name(owner)):
                if owner == name:
                    return True
            case (
                ast.Return(ast.expr() as value)
                | ast.Assign([ast.Attribute()], value)
                | ast.AnnAssign(ast.Attribute(), _, ast.expr() as value)
            ):
                if any(getattr(part, "id", "") == name for part in (value, *getattr(value, "elts", ()))):
                    return True
    return False


def outlives_its_turn(unit: Unit, place: Place) -> bool:
    """A function made in a loop sees a wrong value only if it is kept for later."""
    chain = _around(unit, place)
    depth = next(
        (
            n
            for n, node in reversed(list(enumerate(chain)))
            if isinstance(node, ast.Lambda | ast.FunctionDef | ast.AsyncFunctionDef)
        ),
        0,
    )
    if not depth:
        return False
    function, holder = chain[depth], chain[depth - 1 - isinstance(chain[depth - 1], ast.keyword)]
    kept = r"append|add|connect|register|submit|Thread|Timer|call_later|callback|Button|bind|schedule|setattr"
    if isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef):
        return bool(re.search(rf"(?:(?:{kept})\w*\(.*|\] = )\b{function.name}\b(?!\()", ast.unparse(holder)))
    if isinstance(holder, ast.Call):
        called = ast.unparse(holder.func)
        return bool(re.search(kept, called)) and not _USES_AT_ONCE.search(called)
    return not isinstance(holder, ast.Return) and not (
        isinstance(holder, ast.Assign) and isinstance(holder.targets[0], ast.Name)
    )


def _fresh_default(unit: Unit, place: Place) -> Repair | None:
    if not (found := _parameter(unit, place)):
        return None
    function, parameter, default = found
    body = function.body[1:] if ast.get_docstring(function) is not None else function.body
    if not body or unit.lines[body[0].lineno - 1][: body[0].col_offset].strip():
        return None
    # In an inner function, or with a variable in it, such a default is usually meant to be kept between calls.
    if _is_nested(unit, function) or any(isinstance(node, ast.Name) for node in getattr(default, "elts", ())):
        return None
    line = min(node.lineno for node in (body[0], *getattr(body[0], "decorator_list", ())))
    while unit.lines[line - 2].lstrip().startswith("#"):
        line -= 1
    indent, name, start = unit.indent(body[0].lineno), parameter.arg, unit.start_of(line)
    step = indent.removeprefix(unit.indent(function.lineno))
    guard = f"{indent}if {name} is None:\n{indent}{step}{name} = {unit.source(default)}\n"
    edits = [unit.replace(default, "None"), Edit(start, start, guard)]
    annotation = parameter.annotation
    if (
        annotation
        and re.fullmatch(r"(?:list|dict|set)(?:\[.*\])?", unit.source(annotation))
        and re.search(r"\| None|import annotations", unit.text)
    ):
        edits.append(unit.replace(annotation, f"{unit.source(annotation)} | None"))
    return Repair(edits, "Makes a new object for each call.")


def _is_nested(unit: Unit, function: ast.stmt) -> bool:
    return any(first < function.lineno <= last for first, last, _ in unit.functions)


def _with_keyword(unit: Unit, call: ast.Call, setting: str, note: str) -> Repair:
    if old := next((keyword for keyword in call.keywords if keyword.arg == setting.partition("=")[0]), None):
        return Repair([Edit(*unit.span(old), setting)], note)
    end = unit.span(call)[1] - 1
    before = unit.text[:end].rstrip()
    comma = "" if before.endswith("(") else " " if before.endswith(",") else ", "
    return Repair([Edit(len(before), len(before), comma + setting)], note)


def _parameter(unit: Unit, place: Place) -> tuple[ast.FunctionDef | ast.AsyncFunctionDef, ast.arg, ast.expr] | None:
    for function in _around(unit, place):
        if isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef):
            given = function.args
            positional = zip(reversed([*given.posonlyargs, *given.args]), reversed(given.defaults), strict=False)
            for parameter, default in (*positional, *zip(given.kwonlyargs, given.kw_defaults, strict=True)):
                if default and unit.span(default)[0] == place[0]:
                    return function, parameter, default
    return None


def _around(unit: Unit, place: Place) -> list[ast.AST]:
    """The nodes that hold a place, from the module inwards."""
    chain: list[ast.AST] = [unit.tree] if unit.tree else []
    line = unit.line_at(place[0])
    while chain:
        near = (n for n in _placed(chain[-1]) if n.lineno <= line <= (n.end_lineno or 0))
        inner = next((n for n in near if unit.span(n)[0] <= place[0] and place[1] <= unit.span(n)[1]), None)
        if inner is None:
            break
        chain.append(inner)
    return chain


def _placed(node: ast.AST) -> Iterator[ast.expr | ast.stmt | ast.keyword]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.expr | ast.stmt | ast.keyword):
            yield child
        else:
            yield from _placed(child)
