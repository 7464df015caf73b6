import json

import pytest

from core import api
from tests.support.code import audit, rules

HEAD = "import html, re\nfrom flask import abort, redirect, request\nfrom urllib.parse import urlparse\n"
QUERY = "db.execute(f\"SELECT a FROM t WHERE b = '{value}'\")"
STORE = """
def read(path):
    return open(path).read()
class Files:
    def fetch(self, name):
        return self._load("/srv/" + name)
    def _load(self, path):
        return open(path)
def param(name):
    from flask import request
    return request.args.get(name, "")
"""


def audit_all(**files):
    uploads = [api.Upload(f"{name.replace('__', '/')}.py", text.encode()) for name, text in files.items()]
    return api.answer(api.connect(), api.code.read(uploads), memory=False)


@pytest.mark.parametrize(
    ("imports", "call"),
    [
        ("from shop.store import read", "read(name)"),
        ("from .store import read as load", "load(path=name)"),
        ("from . import store", "store.read(name)"),
        ("import shop.store", "shop.store.Files().fetch(name)"),
        ("from .store import Files\nfiles = Files()", "files.fetch(name)"),
        ("from .store import param, read", "read(param('f'))"),
    ],
)
def test_a_request_is_followed_into_another_file(imports, call):
    view = f"{imports}\nfrom web import app\n@app.get('/<path:name>')\ndef show(name):\n    return {call}\n"
    [finding] = [
        f for f in api.code.findings_of(audit_all(shop__store=STORE, shop__views=view)) if f.function == "show"
    ]
    assert (finding.rule, finding.severity, finding.flow[-1].path) == ("path-traversal", "high", "shop/store.py")
    assert "open(path)" in finding.flow[-1].code and finding.flow[-1].place in finding.no_fix


def test_the_way_from_source_to_sink_is_in_the_finding_and_its_sarif():
    view = "from store import param, read\nimport flask\ndef show():\n    size = 1\n    name = param('f')\n"
    report = audit_all(store=STORE, views=view + "    flask.request.close()\n    return read(name)\n")
    [result] = [one for one in json.loads(api.code.sarif(report))["runs"][0]["results"] if one["level"] == "error"]
    places = [step["location"]["physicalLocation"] for step in result["codeFlows"][0]["threadFlows"][0]["locations"]]
    way = [(place["artifactLocation"]["uri"], place["region"]["startLine"]) for place in places]
    assert way == [("store.py", 11), ("views.py", 5), ("views.py", 7), ("store.py", 3)]


@pytest.mark.parametrize(
    ("name", "body", "use", "is_safe"),
    [
        ("sanitize", "return x.strip()", "value = {}(value)", False),
        ("sanitize", "return re.sub(r'\\s+', ' ', x)", "value = {}(value)", False),
        ("escape", "return html.escape(x)", "value = {}(value)", False),
        ("validate", "print(x)", "{}(value)", False),
        ("is_valid", "return len(x) < 9", "if not {}(value): abort(400)", False),
        ("again", "return again(x) if x.startswith(' ') else x", "value = {}(value)", False),
        ("tidy", "return re.sub(r'[^a-z]', '', x)", "value = {}(value)", True),
        ("tidy", 'return x.replace("\'", "\'\'")', "value = {}(value)", True),
        ("pick", "return x if x in ('a', 'b') else 'a'", "value = {}(value)", True),
        ("look", "if not x.isalnum(): raise ValueError(x)", "{}(value)", True),
        ("fine", "return bool(re.fullmatch('[a-z]+', x))", "if not {}(value): abort(400)", True),
        ("bad", "return x not in ('a', 'b')", "if {}(value): abort(400)", True),
        ("refuse", "abort(400)", "if not value.isalnum(): {}(value)", True),
        ("sanitize", "return request.app.library.clean(x)", "value = {}(value)", True),
    ],
)
def test_a_function_is_a_sanitiser_by_what_it_does(name, body, use, is_safe):
    view = f"def view(db):\n    value = request.args['v']\n    {use.format(name)}\n    {QUERY}\n"
    assert rules(audit(f"{HEAD}def {name}(x):\n    {body}\n{view}")) == ([] if is_safe else ["sql-injection"])


@pytest.mark.parametrize(
    ("rule", "lines"),
    [
        ("ldap-injection", ['db.search_s("o=a", 2, f"(&(a=b)(uid={value}))")']),
        (None, ["from ldap.filter import escape_filter_chars as e", 'db.search("o=a", f"(uid={e(value)})")']),
        (None, ['re.search(f"(a={value})", "text")']),
        ("xml-entities", ["from lxml import etree", "etree.fromstring(value)"]),
        (None, ["from lxml import etree", "p = etree.XMLParser(resolve_entities=False)", "etree.XML(value, p)"]),
        ("ssrf", ["import aiohttp", "async with aiohttp.ClientSession() as s: await s.request('GET', value)"]),
        ("ssrf", ["import httpx", "client = httpx.AsyncClient()", "await client.post(url=value)"]),
        (None, ["import httpx", "await httpx.AsyncClient().get(f'https://example.org/{value}')", "db.get(value)"]),
        (None, ["if urlparse(value).netloc == request.host: return redirect(value)"]),
    ],
)
def test_directories_parsers_and_clients_are_sinks(rule, lines):
    body = "".join(f"    {line}\n" for line in ("value = request.args['v']", *lines))
    assert rules(audit(f"{HEAD}async def view(db):\n{body}")) == ([rule] if rule else [])


def test_a_template_that_turns_escaping_off_is_named():
    page = "{{ a|tojson|safe }} {{ b }} {# {{ c|safe }} #}\n{{ cover(alt=author.name|safe) }}"
    [finding] = api.code.findings_of(audit(page, "page.html"))
    assert (finding.rule, finding.line, finding.severity) == ("xss", 2, "low")


METHOD = "    def get(self, name):\n        return open('/srv/' + name).read()\n"
FUNCTION = "def show(name):\n    return open('/srv/' + name).read()\n"


@pytest.mark.parametrize(
    ("code", "severity"),
    [
        (f"class Files(MethodView):\n{METHOD}", "high"),
        (f"class Files(tornado.web.RequestHandler):\n{METHOD}", "high"),
        (f"@api.route('/<path:name>')\nclass Files(Resource):\n{METHOD}", "high"),
        (f"{FUNCTION}app.add_url_rule('/<path:name>', view_func=show)", "high"),
        (f"{FUNCTION}app.add_api_route('/{{name:path}}', show)", "high"),
        (f"class Files(Cache):\n{METHOD}", "medium"),
        (f"class Files(MethodView):\n{METHOD.replace('get', 'load')}", "medium"),
        (f"@api.route('/<int:name>')\nclass Files(Resource):\n{METHOD}", None),
        (f"class Files(MethodView):\n{METHOD}v = Files.as_view('f')\napp.add_url_rule('/<int:name>', 'f', v)", None),
    ],
)
def test_a_handler_without_a_route_decorator_takes_its_parameters_from_a_request(code, severity):
    imports = "import tornado\nfrom web import Cache, MethodView, Resource, api, app\n"
    findings = api.code.findings_of(audit(imports + code))
    assert [(one.title, one.severity) for one in findings] == ([("Path traversal", severity)] if severity else [])


def test_a_variable_that_an_excerpt_does_not_set_is_its_input():
    assert api.answer(api.connect(), api.code.paste(QUERY, language="python"), memory=False).verdict == "block"


SPLICES = "def find(db, value):\n    return " + QUERY + "\n"
OPENS = "    return open('/srv/' + name).read()\n"


@pytest.mark.parametrize(
    ("code", "severities"),
    [
        (SPLICES, ["high"]),
        (SPLICES + "def report(db, row):\n    return find(db, row.kind)\n", ["medium"]),
        ("@app.cli.command()\n" + SPLICES, ["medium"]),
        ("@app.route('/<name>')\ndef show(name):\n" + OPENS, ["medium"]),
        ("@app.route('/')\n@app.with_name\ndef show(name):\n" + OPENS, ["medium"]),
        ("def show(request, name):\n" + OPENS, ["high"]),
        ("def show(request, name):\n" + OPENS + "urlpatterns = [app.path('<int:name>', show)]\n", []),
        ("def show(request, name):\n" + OPENS + "def page(request):\n    return show(request, 'a')\n", ["medium"]),
        ("def show(request, book):\n    return open(book.path)\n", []),
        ("def show():\n    for one in app.Book.objects.filter(id=request.args['a']):\n        open(one.path)\n", []),
        ("def show(db):\n    return open(db.get(app.Book, request.args['a']).path)\n", []),
        ("def show():\n    return request.files['a'].open()\n", []),
        ("def show():\n    return app.Colour.from_string(request.args['a'])\n", []),
        ("def show():\n    return app.jinja_env.from_string(request.args['a'])\n", ["critical"]),
        ("def show(schema):\n    return schema.execute(request.args['a'])\n", ["medium"]),
        ("def show(cursor):\n    return cursor.execute(request.args['a'])\n", ["critical"]),
        ("def show():\n    return app.redirect('/' + request.args['a'])\n", ["medium"]),
        ("import pickle\ndef show():\n    return pickle.loads(request.data)\n", ["critical"]),
        ("import pickle\ndef show(message):\n    return pickle.loads(message.body)\n", ["medium"]),
        ("import yaml\ndef show():\n    return yaml.load(request.data, yaml.SafeLoader)\n", []),
    ],
)
def test_only_a_way_from_outside_that_the_code_shows_blocks(code, severities):
    findings = api.code.findings_of(audit(f"import app\nfrom flask import request\n{code}"))
    assert [one.severity for one in findings] == severities


@pytest.mark.parametrize("columns", ["k for k, v in row.items()", "k for k in row", "row", "row.keys()"])
@pytest.mark.parametrize(
    ("change", "blocks"),
    [
        ("row['b'] = request.form['b']", False),
        ("row[request.form['b']] = 1", True),
        ("row.update(request.form)", True),
        ("row = {**row, **request.form}", True),
    ],
)
def test_a_dictionary_s_keys_are_told_from_its_values(columns, change, blocks):
    view = f"def save(flag):\n    row = {{'a': request.form['a']}}\n    if flag:\n        {change}\n"
    query = f"    db.execute('SELECT ' + ', '.join({columns}) + ' FROM t')\n"
    found = [
        (one.rule, one.severity in ("high", "critical")) for one in api.code.findings_of(audit(HEAD + view + query))
    ]
    assert (("sql-injection", True) in found) == blocks
