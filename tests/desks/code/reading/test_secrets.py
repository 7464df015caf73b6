import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import api
from core.desks.code.reading.secrets import Vault, unmasked
from tests.support.code import audit, rules, submission, team
from tests.support.servers import completion

VALUE = "Qv7" + "kestrel" + "91Zx"
KEY = "AKIA" + "Q3EGUNV7" + "TXK2M5PL"
BODY = "MIIEow" + "IBAAKCAQEA7x9" * 4


@pytest.mark.parametrize(
    ("name", "code", "secret"),
    [
        ("a.py", f'password: str = (\n    "{VALUE}"\n)\nprint("it is {VALUE}")', VALUE),
        ("a.py", f"config = {{}}\nconfig[\"api_key\"] = '{VALUE}'", VALUE),
        ("a.py", f'dsn = "host=db password={VALUE} user=app"', VALUE),
        ("a.py", f'url = "redis://:{VALUE}@cache/0"', VALUE),
        ("a.py", f"x = 1  # {KEY}", KEY),
        (
            "a.py",
            f'pem = """-----BEGIN RSA PRIVATE KEY-----\n{BODY}\n{BODY[::-1]}\n-----END RSA PRIVATE KEY-----"""',
            BODY,
        ),
        ("a.ts", f'const jwtSecret: string = process.env.JWT_SECRET || "{VALUE}";', VALUE),
        (".env", f"DB_PASSWORD={VALUE}", VALUE),
        ("a.yml", f"db:\n  password: {VALUE}", VALUE),
        ("a.go", f'apiKey := "{VALUE}"', VALUE),
    ],
)
def test_a_secret_is_one_finding_and_is_nowhere_in_the_report(name, code, secret):
    report = audit(code + "\n", name)
    assert rules(report) == ["hardcoded-secret"]
    assert secret not in report.model_dump_json() + api.code.sarif(report)


def test_words_about_secrets_are_not_secrets():
    code = """
        token_type = "word"
        token = "identifier"
        pad_token = "[PAD]"
        password_field = "pwd"
        PASSWORD_ENV = "DB_PASSWORD"
        secret = "<your secret here>"
        labels = {"password": "Password", "key": "user_id", "token": "NUMBER"}
        sort_key = "created_at"
        cache_key = "user:42:profile"
        bypass = "always"
        password = input("Password: ")
    """
    assert rules(audit(code)) == rules(audit(f'font = "QAHAEwAAQAAAAAAAwAaR{KEY}AAgAH"')) == []


@pytest.mark.parametrize(
    ("name", "value", "severities"),
    [
        ("compose.yml", "shop", ["low"]),
        ("compose.yml", VALUE, ["medium"]),
        ("settings.yml", VALUE, ["high"]),
        ("settings.yml", KEY, ["critical"]),
        ("settings.yml", "shop", ["medium"]),
        ("settings.yml", "col-md-6", ["medium"]),
        ("settings.yml", "argon2$id19$" + VALUE, ["medium"]),
        ("settings/dev.yml", VALUE, ["medium"]),
        ("tests/keys.yml", KEY, ["medium"]),
        (".env.example", "shop", ["low"]),
        (".env.example", VALUE, ["medium"]),
        (".github/workflows/test.yml", VALUE, ["medium"]),
        ("settings.yml", KEY[:13] + "EXAMPLE", []),
    ],
)
def test_only_a_secret_that_looks_live_in_code_that_ships_blocks(name, value, severities):
    assert [one.severity for one in api.code.findings_of(audit(f"DB_PASSWORD: {value}\n", name))] == severities


def test_a_secret_reaches_neither_the_ledger_nor_the_model_and_the_patch_still_holds_it(model, home):
    model.script = [completion({"bugs": [], "fixes": []})]
    fix = {"title": f"Leaked {VALUE}", "before": f'token = "{VALUE}"', "after": 'token = os.environ["TOKEN"]'}
    caller, case = team(fix), submission(f'def connect(driver):\n    return driver.open(password="{VALUE}")\n')
    report = api.answer(caller, case)
    api.code.record(caller, report.id, "hardcoded-secret")
    saved = api.report(caller, report.id)

    assert f'-    return driver.open(password="{VALUE}")' in api.code.patch(case, report).decode()
    assert VALUE not in json.dumps([request.body for request in model.requests]) and model.requests
    with pytest.raises(api.BadInput, match="Audit the code again"):
        api.code.patch(saved.case, saved.report)
    api.disconnect()
    assert not [path for path in home.rglob("*") if path.is_file() and VALUE.encode() in path.read_bytes()]


PIECES = ["password", "token", " = ", ": ", '"', "'", "\n", VALUE, KEY, "REDACTED_1_", "://u:", "@h", "é", "# ", "\\"]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_masking_keeps_the_lines_and_can_be_undone(text):
    vault = Vault(text)
    masked = vault.mask_repeats(vault.mask(text)[0])
    assert masked.count("\n") == text.count("\n")
    assert unmasked(masked, vault.values) == text


@pytest.mark.parametrize(("password", "severities"), [("Zq81xTr0ub4dor", ["medium"]), ("swordfish", [])])
def test_a_password_in_a_docstring_is_an_example_unless_it_looks_live(password, severities):
    report = audit(f'def log_in():\n    """Use password = "{password}" here."""\n')
    assert [(one["severity"], one["fix"]) for one in report.details["findings"]] == [(one, None) for one in severities]
    assert password not in report.model_dump_json()
