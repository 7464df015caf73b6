"""The places where a value does harm, and how much it matters who chose it."""

import ast
import re
from collections.abc import Callable
from functools import partial
from itertools import groupby

from core.desks.code.case import Severity
from core.desks.code.details import Step
from core.desks.code.reading.languages import is_test
from core.desks.code.reading.syntax.units import Unit, last_line
from core.desks.code.rules import sql_text
from core.desks.code.rules.flaws import Flaw, Repair
from core.desks.code.rules.python.callers import Callers
from core.desks.code.rules.python.divisions import Divisions
from core.desks.code.rules.python.expressions import Evaluator
from core.desks.code.rules.python.project import Project, dotted
from core.desks.code.rules.python.switches import unsafe_switch
from core.desks.code.rules.repairs import shell, simple, sql
from core.desks.code.rules.repairs.sites import Site, target_of
from core.desks.code.rules.values import GAP, SEGMENT, Hole, State, Trust, Value, joined
from core.desks.code.rules.weaknesses import EVAL, LDAP, LOADER, PATH, REDIRECT, SHELL, SQL, SSRF, TEMPLATE, XML, XSS

Scope = ast.Module | ast.FunctionDef | ast.AsyncFunctionDef
_QUERIES = {"execute", "executemany", "executescript", "exec_driver_sql", "execute_sql", "read_sql", "read_sql_query"}
_MAYBE_QUERIES = {"raw", "text", "query", "sql", "fetch", "fetchrow", "fetchval", "fetch_all", "fetch_one", "RawSQL"}
_ALWAYS_SHELL = re.compile(r"os\.(?:system|popen)$|\.get(?:status)?output$|create_subprocess_shell$|\.exec_command$")
_SHELL_OPTION = re.compile(r"""\bshell(?:["']: ?|=)True""")
_OPENS = re.compile(
    r"(?:(?:io|codecs|gzip|aiofiles)\.)?open$|os\.(?:open|remove|unlink|rmdir|listdir|rename|makedirs)$"
    r"|shutil\.(?:rmtree|copy\w*|move)$|(?:.*\.)?(?:send_file|FileResponse)$|.*\.save$"
)
_UPLOAD = re.compile(r"(?i)\.files(?:\[[^\]]*\])*$")
_CONFINED = re.compile(r"(?i)(?:storage|\bfs)\w*\.save$|\.listdir$")
_PATH_METHODS = {"read_text", "read_bytes", "write_text", "write_bytes", "open", "unlink"}
_VERBS = {"get", "post", "put", "patch", "delete", "head", "request", "stream", "fetch", "ws_connect", "urlopen"}
_FETCHES = re.compile(r"(?:requests|httpx|aiohttp|urllib3|tornado\.httpclient)\.|(?:.*\.)?urlopen$")
_LOOKS_UP = re.compile(r"(?:paged_)?search|find|get_")
_FILTER = re.compile(rf"(?:\([&|!])*\([\w;.:-]+[~<>]?=.*{GAP}|(?:uid|cn|mail|sAMAccountName)={GAP}$")
_LXML = re.compile(r"lxml\.(?:etree|objectify)\.(?:fromstring|parse|XML|iterparse)$")
_LOADS = re.compile(r"(?:c?[pP]ickle|dill|marshal)\.loads?$|jsonpickle\.decode$|yaml\.(?:unsafe_)?load(?:_all)?$")
_OF_A_DATABASE = re.compile(r"(?i)cur|con|db|database|session|engine|sql|^c\.|^\.")
_OF_TEMPLATES = re.compile(r"(?i)env|jinja|engine|template|^\.")
_THROUGH = ", through "
_REDIRECTS = {"redirect", "HttpResponseRedirect", "RedirectResponse"}
_PAGES = {"HttpResponse", "HTMLResponse", "make_response"}
_SPEAKS = re.compile(r"(?i)log|print|debug|info|warn|error|exception|echo|write|assert|len$|hash|format|append|join")
_FROM_A_USER = re.compile(
    r"(?i)user_?(?:path|file|input)|upload|untrusted|requested|file_?name|^f?name$|^rel(?:ative)?_?path$"
)
_LONGEST_STEP = 30  # lines of one statement that count as leading up to a flaw
_WHO = {
    Trust.UNKNOWN: "",
    Trust.PARAMETER: ", which the caller chooses,",
    Trust.TYPED: ", which is typed in,",
    Trust.REMOTE: ", which comes from the request,",
}


class Sinks:
    def __init__(self, unit: Unit, values: Evaluator, scope: Scope, project: Project, callers: Callers) -> None:
        self.cleared: set[tuple[str, int]] = set()
        self.scope: Scope = scope
        self.statement: ast.stmt = ast.Pass()
        self.catching = 0  # how many of the enclosing blocks catch a division by zero
        self.carrying: set[ast.stmt] = set()  # the statements that keep a value from outside
        self.followed: set[ast.expr] = set()  # the calls whose function answers for what it builds
        self._unit, self._values = unit, values
        self._project, self._callers = project, callers
        self._divisions = Divisions(unit, values.look, self.cleared)
        self.found: list[Flaw] = []
        self._unsent: list[Flaw] = []  # queries that are built here, and perhaps run somewhere else

    def finished(self) -> list[Flaw]:
        for query in reversed(self._unsent):
            if not any(flaw.rule == SQL and set(flaw.lines) & set(query.lines) for flaw in self.found):
                self.found.append(query)
        return [*self.found, *self._divisions.flaws.values()]

    def visit(self, node: ast.expr, state: State) -> None:
        if isinstance(node, ast.BinOp):
            self._divisions.visit(node, state, self.scope, self.statement, caught=bool(self.catching))
        elif isinstance(node, ast.Call):
            name = self._values.name_of(node.func)
            first = node.args[0] if node.args else node.keywords[0].value if node.keywords else None
            self._path(node, name, state)
            if flaw := unsafe_switch(self._unit, node, name):
                self._add(flaw)
            if first:
                self._query(node, name.rpartition(".")[2], first, state)
                self._shell(node, name, first, state)
                self._code(node, name, first, state)
                self._web(node, name, first, state)
                self._fetch(node, state)
                self._directory(node, name, state)
                self._xml(node, name, first, state)
                self._loader(node, name, first, state)

    def reached(self, call: ast.Call, inner: Flaw, built_on: Value) -> None:
        """A flaw in a function that this call hands a value from outside to."""
        sink = inner.trail[-1]
        if any(
            f.rule == inner.rule and (f.line == call.lineno or (f.trail[:1] == inner.trail[:1] and sink in f.trail))
            for f in self.found
        ):
            return
        detail = f"{inner.detail.partition(_THROUGH)[0].removesuffix('.')}{_THROUGH}`{dotted(call.func)}`."
        flaw = Flaw.of(inner.rule, (call.lineno, last_line(call)), detail, "flow analysis", inner.severity)
        flaw.built_on, flaw.trail, flaw.inputs = _lines(built_on), inner.trail, inner.inputs
        flaw.remote = inner.remote
        flaw.no_fix = f"The value is used at {sink.place}, so check it here or mend that line."
        self._add(flaw)

    def way_of(self, value: Value, node: ast.expr | ast.stmt) -> list[Step]:
        """The lines of this function that brought something from outside into the value, and the one that uses it."""
        lines = sorted({step.lineno for step in value.steps if step in self.carrying})
        return [self._unit.step(line) for line in (*lines, node.lineno)]

    def leaves(self, node: ast.expr, state: State) -> None:
        """A query that is returned, kept or passed on is a flaw already, if a value is spliced into it."""
        value = self._values.look(node)
        if len(value.parts) < 2 or value.items or isinstance(node, ast.Name | ast.Dict):
            return
        if node in self.followed and not self._remote(value, SQL, state):
            return
        if not sql_text.is_statement(value.text) or _is_overwritten(self.statement, self.scope):
            return
        holes = self._unsafe(value, SQL, state)
        if spliced := [hole for hole in holes if hole.trust > Trust.PARAMETER or sql_text.is_a_value(value, hole)]:
            self._unsent.append(flaw := self._flaw(SQL, node, value, spliced, "is spliced into a query", "high"))
            flaw.no_fix = "The query is run somewhere else, and its values must be bound there."
        elif not holes:
            self._clear(SQL, node, value)

    def answers(self, node: ast.expr, state: State) -> None:
        """What a view returns as a text is served as HTML."""
        value = self._values.look(node)
        built = (
            node in self.followed
            or isinstance(node, ast.JoinedStr | ast.BinOp | ast.Name)
            or getattr(getattr(node, "func", None), "attr", "") == "format"
        )
        holes = self._remote(value, XSS, state)
        if built and holes and re.search(r"</?[a-z]\w*[ >]", value.text):
            self._add(self._flaw(XSS, node, value, holes, "is sent back as HTML", "medium"))

    def _query(self, call: ast.Call, method: str, text: ast.expr, state: State) -> None:
        if method == "extra":
            value = joined([self._values.look(k.value) for k in call.keywords if k.arg in ("where", "select")])
        elif method in _QUERIES or method in _MAYBE_QUERIES:
            value = self._values.look(text)
        else:
            for argument in call.args if not _SPEAKS.search(self._values.name_of(call.func)) else ():
                self.leaves(argument, state)
            return
        holes = self._unsafe(value, SQL, state)
        if not holes:
            self._clear(SQL, call, value)
            return
        certain = method in ("extra", "RawSQL") and len(value.parts) > 1
        remote = method in _QUERIES and value.text == GAP and holes[0].trust > Trust.PARAMETER
        if certain or remote or sql_text.may_be_sql(value.text):
            chosen = [hole for hole in holes if hole.trust > Trust.UNKNOWN or sql_text.is_a_value(value, hole)]
            # A name in a statement that manages the database cannot be bound, and seldom comes from a stranger.
            manages = sql_text.manages(value.text) and all(hole.trust <= Trust.PARAMETER for hole in holes)
            # With no SQL in sight, `execute` may be anybody's method.
            is_a_guess = (
                value.text == GAP and method == "execute" and not _OF_A_DATABASE.search(self._values.name_of(call.func))
            )
            severity: Severity = "low" if not chosen else "medium" if manages or is_a_guess else "high"
            flaw = self._flaw(SQL, call, value, chosen or holes, "is spliced into a query", severity)
            if method == "text":  # it only wraps a query, and the call that runs it is the one to mend
                self._unsent.append(flaw)
                return
            if manages and self._joins_the_last(flaw):
                return
            self.found = [f for f in self.found if f.rule != SQL or not (call.lineno <= f.line <= last_line(call))]
            self._add(flaw, partial(sql.bound, self._site(call, text, state, SQL)))

    def _joins_the_last(self, flaw: Flaw) -> bool:
        """One value that a function splices into several statements is one flaw."""
        last = self.found[-1] if self.found else None
        if not (last and last.detail == flaw.detail and last.line > getattr(self.scope, "lineno", 0)):
            return False
        last.built_on = [*last.built_on, *flaw.lines]
        return True

    def _shell(self, call: ast.Call, name: str, command: ast.expr, state: State) -> None:
        value = self._values.look(command)
        if len(value.items) > 2 and value.items[0].text.endswith("sh") and value.items[1].text in ("-c", "-lc"):
            value = value.items[2]
        elif not (_ALWAYS_SHELL.search(name) or any(map(self._asks_for_a_shell, call.keywords))):
            return
        if holes := self._unsafe(value, SHELL, state):
            flaw = self._flaw(SHELL, call, value, holes, "reaches a shell")
            self._add(flaw, *(partial(way, self._site(call, command, state, SHELL), name) for way in shell.WAYS))
        else:
            self._clear(SHELL, call, value)

    def _asks_for_a_shell(self, keyword: ast.keyword) -> bool:
        if keyword.arg:
            return keyword.arg == "shell" and getattr(keyword.value, "value", None) is True
        written = [self._unit.source(keyword.value), *map(self._unit.source, self._values.look(keyword.value).steps)]
        return any(map(_SHELL_OPTION.search, written))

    def _code(self, call: ast.Call, name: str, text: ast.expr, state: State) -> None:
        value = self._values.look(text)
        if name in ("eval", "exec", "builtins.eval", "builtins.exec"):
            if holes := self._unsafe(value, EVAL, state):
                flaw = self._flaw(EVAL, call, value, holes, f"is run by {name}")
                self._add(flaw, partial(simple.literal_eval, self._unit, call, value.text == GAP))
            else:
                self._clear(EVAL, call, value)

    def _web(self, call: ast.Call, name: str, first: ast.expr, state: State) -> None:
        """These matter only for what a request brings."""
        value, last = self._values.look(first), name.rpartition(".")[2]
        if name.endswith(("render_template_string", "jinja2.Template")) or (
            last == "from_string" and _OF_TEMPLATES.search(name)
        ):
            if holes := self._remote(value, TEMPLATE, state):
                severity: Severity = "medium" if "SandboxedEnvironment" in self._unit.text else "high"
                self._add(self._flaw(TEMPLATE, call, value, holes, "becomes part of a template", severity))
        elif last in _PAGES:
            self.answers(first, state)
        elif last in _REDIRECTS:
            self._address(REDIRECT, call, value, "is redirected to", state)

    def _fetch(self, call: ast.Call, state: State) -> None:
        method = self._values.name_of(call.func).rpartition(".")[2]
        addresses = [*(k.value for k in call.keywords if k.arg == "url"), *call.args[method in ("request", "stream") :]]
        if method in _VERBS and addresses and self._remote(value := self._values.look(addresses[0]), SSRF, state):
            names = self._project.names(self._unit)
            if _FETCHES.match(names.in_full(names.called(call.func, self.scope))):
                self._address(SSRF, call, value, "is fetched", state)

    def _address(self, rule: str, call: ast.Call, value: Value, what: str, state: State) -> None:
        """Only the host matters, and a check of it serves a request and a redirect alike."""
        # A browser takes `//host` for another site.
        follows_a_slash = rule == REDIRECT and value.text == f"/{GAP}" and SEGMENT not in value.holes[0].safe_for
        chooses_the_host = follows_a_slash or re.match(rf"(?:\w+://)?{GAP}", value.text)
        if chooses_the_host and value.holes[0] in self._remote(value, SSRF, state):
            self._add(self._flaw(rule, call, value, value.holes[:1], what, "medium"))

    def _directory(self, call: ast.Call, name: str, state: State) -> None:
        owner, _, method = name.rpartition(".")
        if not (owner and _LOOKS_UP.match(method)):
            return
        is_a_search = "search" in method and owner not in ("re", "regex")
        for value in map(self._values.look, (*call.args, *(keyword.value for keyword in call.keywords))):
            if is_a_search and _FILTER.match(value.text) and (holes := self._unsafe(value, LDAP, state)):
                self._add(self._flaw(LDAP, call, value, holes, "is spliced into an LDAP filter"))
                return
            if "ldap" in owner.lower() and (holes := self._remote(value, LDAP, state)):
                what = "is looked up in LDAP, and is not escaped unless the library does so"
                self._add(self._flaw(LDAP, call, value, holes, what, "medium"))
                return

    def _xml(self, call: ast.Call, name: str, document: ast.expr, state: State) -> None:
        """Before version 5, lxml's own parser puts a file in the place of an entity that names one."""
        if not _LXML.match(name) or not (holes := (value := self._values.look(document)).holes):
            return
        parsers = [*call.args[1:2], *(keyword.value for keyword in call.keywords if keyword.arg == "parser")]
        made = [*parsers, *(step for parser in parsers for step in self._values.look(parser).steps)]
        settings = " ".join(map(ast.unparse, (*made, *call.keywords)))
        has_its_own = parsers and name != "lxml.etree.iterparse" and "XMLParser(" not in settings
        remote = [hole for hole in holes if hole.trust == Trust.REMOTE]
        if remote and "resolve_entities=True" in settings:
            self._add(self._flaw(XML, call, value, remote, "is parsed with entities on", "high"))
        elif not (has_its_own or "resolve_entities" in settings or is_test(self._unit.file.path)):
            what = "is parsed by lxml with entities on, which before lxml 5 can read this machine's files"
            flaw = self._flaw(XML, call, value, remote or holes, what, "medium")
            self._add(flaw, partial(simple.without_entities, self._unit, call))

    def _loader(self, call: ast.Call, name: str, data: ast.expr, state: State) -> None:
        if not _LOADS.match(name) or not (holes := self._remote(value := self._values.look(data), LOADER, state)):
            return
        if name.startswith("yaml.load") and re.search(
            r"Safe|Base|Full", " ".join(map(ast.unparse, (*call.args[1:], *call.keywords)))
        ):
            return
        self.found = [flaw for flaw in self.found if (flaw.rule, flaw.line) != (LOADER, call.lineno)]
        flaw = self._flaw(LOADER, call, value, holes, f"is loaded by `{name}`, which builds any object")
        self._add(flaw, *[partial(simple.safe_load, self._unit, call)] * name.startswith("yaml.unsafe"))

    def _path(self, call: ast.Call, name: str, state: State) -> None:
        if _OPENS.match(name):
            paths = call.args[: 2 if name.startswith(("shutil.copy", "shutil.move", "os.rename")) else 1]
        elif isinstance(call.func, ast.Attribute) and call.func.attr in _PATH_METHODS:
            paths = [call.func.value]
        else:
            return
        for value in map(self._values.look, paths):
            holes = state.unsafe(value, PATH)
            remote = [hole for hole in holes if hole.trust == Trust.REMOTE]
            if len(value.parts) == 1 and (name.endswith(".save") or (remote and _UPLOAD.search(remote[0].origin))):
                remote = []  # a form's data or an uploaded file, and no path
            if found := remote or [hole for hole in holes if self._escapes_a_folder(value, hole)]:
                free = [hole for hole in remote if SEGMENT not in hole.safe_for]
                # A framework's storage confines the names that it is given, and listing a folder opens no file.
                is_sure = free and not _CONFINED.search(name) and not self._is_for_administrators()
                flaw = self._flaw(
                    PATH, call, value, free or found, "becomes part of a path", "high" if is_sure else "medium"
                )
                earlier = next((f for f in self.found if f.rule == PATH and set(f.built_on) & set(flaw.built_on)), None)
                if not (earlier and earlier.detail == flaw.detail):
                    self._add(flaw)
                return
            if not holes:
                self._clear(PATH, call, value)

    def _is_for_administrators(self) -> bool:
        """Their pages are often meant to reach any file."""
        decorators = " ".join(ast.unparse(one) for one in getattr(self.scope, "decorator_list", ()))
        return bool(re.search(r"(?:^| )\w*(?:admin|superuser|staff)\w*(?:$|[ (])", decorators))

    def _is_open_to_anyone(self, hole: Hole) -> bool:
        """The edge of the submitted code: what is typed at a prompt, or given to a function that nothing here uses."""
        if hole.trust == Trust.TYPED:
            return "input" in hole.origin
        if self._unit.file.snippet and hole.trust == Trust.UNKNOWN:
            return hole.origin.isidentifier()  # an excerpt's variable, which is set in lines that are not shown
        if hole.trust != Trust.PARAMETER or isinstance(self.scope, ast.Module) or self.scope.name.startswith("_"):
            return False
        is_registered = any(dotted(one) not in ("staticmethod", "classmethod") for one in self.scope.decorator_list)
        return not is_registered and not self._project.uses(self._unit, self.scope.name)

    def _escapes_a_folder(self, path: Value, hole: Hole) -> bool:
        """A function that opens the path that it is given is no flaw. One that confines a name to a folder may be."""
        before = Value(path.parts[: path.parts.index(hole)])
        has_a_folder = "/" in before.text or (path.exact and "\\" in before.text)
        if hole.trust == Trust.UNKNOWN or not has_a_folder:
            return False
        private = getattr(self.scope, "name", "").startswith("_") or is_test(self._unit.file.path)
        return not private and (not before.holes or bool(_FROM_A_USER.search(hole.origin)))

    def _unsafe(self, value: Value, sink: str, state: State, scope: Scope | None = None) -> list[Hole]:
        """`scope` is for a repair, which asks once the walk has moved on."""
        holes, function = state.unsafe(value, sink), scope or self.scope
        if isinstance(function, ast.Module) or self._unit.file.snippet:  # an excerpt does not show all the callers
            return holes
        return [h for h in holes if h.trust != Trust.PARAMETER or not self._callers.always_fix(function, h.origin)]

    def _remote(self, value: Value, sink: str, state: State) -> list[Hole]:
        return [hole for hole in state.unsafe(value, sink) if hole.trust == Trust.REMOTE]

    def _flaw(
        self, rule: str, node: ast.expr, value: Value, holes: list[Hole], what: str, severity: Severity | None = None
    ) -> Flaw:
        worst = max(holes, key=lambda hole: hole.trust)
        if severity in (None, "high") and worst.trust == Trust.REMOTE:
            severity = "high" if rule == PATH else "critical"
        elif severity in (None, "high"):
            # A function that runs the command that it is given may be meant to.
            is_spliced = value.text != GAP or rule == EVAL
            severity = "high" if is_spliced and self._is_open_to_anyone(worst) else "medium"
        origin = re.sub(r"@\d+|^flask\.|^\.|(?<=\[\])(?:\[\])+", "", worst.origin)[:80]
        detail = f"`{origin}`{_WHO[worst.trust]} {what}."
        flaw = Flaw.of(rule, (node.lineno, last_line(node)), detail, "flow analysis", severity)
        flaw.built_on, flaw.inputs = _lines(value), len({hole.origin for hole in holes})
        flaw.remote = worst.trust == Trust.REMOTE
        if worst.trail:
            *way, sink = (*worst.trail, *self.way_of(value, node))
            flaw.trail = [step for step, _ in groupby([*dict.fromkeys(way), sink])]
        return flaw

    def _add(self, flaw: Flaw, *repairs: Callable[[], Repair | None]) -> None:
        flaw.repairs += repairs
        self.found.append(flaw)

    def _clear(self, rule: str, node: ast.expr, value: Value) -> None:
        self.cleared |= {(rule, line) for line in (*range(node.lineno, last_line(node) + 1), *_lines(value))}

    def _site(self, call: ast.Call, argument: ast.expr, state: State, sink: str) -> Site:
        look, facts, scope = self._values.look, State(facts=state.facts), self.scope

        def unsafe(node: ast.expr) -> bool:
            return bool(self._unsafe(look(node), sink, facts, scope))

        return Site(self._unit, scope, self.statement, call, argument, look, unsafe, self._project)


def _is_overwritten(statement: ast.stmt, scope: Scope) -> bool:
    """Whether it gives a variable a value, which a later statement of its block replaces before anything reads it."""
    if not isinstance(statement, ast.Assign) or isinstance(statement.value, ast.Call):
        return False
    name = target_of(statement)
    blocks = (getattr(node, part, None) for node in ast.walk(scope) for part in ("body", "orelse"))
    block = next((one for one in blocks if isinstance(one, list) and statement in one), [statement])
    for later in block[block.index(statement) + 1 :]:
        if uses := [node for node in ast.walk(later) if isinstance(node, ast.Name) and node.id == name]:
            return isinstance(later, ast.Assign) and later.targets == uses
    return False


def _lines(value: Value) -> list[int]:
    return [
        line
        for step in value.steps
        for line in range(step.lineno, min(last_line(step), step.lineno + _LONGEST_STEP) + 1)
    ]
