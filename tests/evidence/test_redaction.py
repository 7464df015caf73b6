import io

import docx
import duckdb
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import api
from core.desks.code.reading.secrets import masked
from core.desks.metric.reading.tables.frame import read_frame
from core.evidence.redaction import MASK, redact
from core.intake.documents import read_document
from tests.support.files import table

SECRET = "Tr0ub4dorXyz"
IN_PLACE = [
    "mysql -u root -p§ shop", "mysqldump -h db -p'§' shop", "mariadb-dump \\\n  -p§", "sshpass -p § ssh -p 22 db",
    "docker login -u ci -p §", "mongosh -u a -p §", "redis-cli -h r -a § ping", "sqlcmd -U sa -P §", "curl -ua:§ x",
    "ldapsearch -D cn=a -w §", "smbclient -U a%§", "sqlplus scott/§@db", "keytool -storepass §", "x --db-password §",
    "openssl enc -pass pass:§", "CREATE USER a IDENTIFIED BY '§';", "ALTER ROLE a WITH PASSWORD '§'",
    "GET /maps?key=§&q=cafe", "/a?x=1&amp;key=§", "/a?appkey=§&b=2", "/a?subscription-key=§", "/a?auth=§",
    "<password>§</password>", '<wsse:Password Type="t">§</wsse:Password>', "<ApiKey>\n  §\n</ApiKey>",
    "<dbPassword><![CDATA[§]]></dbPassword>", '<property name="db.password">§</property>',
    "<name>x</name><ClientSecret>§</ClientSecret>",
]  # fmt: skip
BY_NAME = [
    "password    =    §", "db.password\t:\t§", "aws_secret_access_key   = §", "token := §", "API key  :  §",
    "'password'   =>   '§'", 'conf["api_key"] = "§"', "**Password:** §", '<add key="ApiKey" value="§"/>',
    "- name: DB_PASSWORD\n  value: §", '{"name": "token", "value": "§"}', "The password is §.", "requirepass §",
    "ENV DB_PASSWORD §", "machine a login b password §", "password:\n  §", "| Password | § |\n| User | admin |",
    "| User | Password | Role |\n| --- | --- | --- |\n| ann | § | Admin |", "user\tapi_key\trole\nann\t§\tadmin",
]  # fmt: skip
ORDINARY = [
    "mysql -u root -p shop", "mysql -P3306 --protocol=tcp", "docker run --name mysql -p3306:3306 x", "mkdir -pv a",
    "ssh -p 2222 db", "Access denied (using password: YES)", "/browse?key=OPS-1234", "/shop?code=SUMMER20",
    "<key>Name</key>", '<label for="password">Password</label>', "sort key = customer_id", "Key: results2024",
    "Cost per token: $0.000002", "max_tokens = 40960000", "Forgot your password: ask at the desk",
    "The password was rotated on 2026-01-04.", "Password reset emails", "Invoice no. 4111 1111 1111 1111",
    "4111-1111-1111-1111", "Account: 4111 1111 1111 1111", "PK36 SCBL 4111 1111 1111 1111", "Routing: 021000021",
    "DE89 3704 0044 0532 0130 00", "| Password manager | Yes |", "| Token | Price |\n| ETH | 3,120.55 |",
    "access_token: invalid_grant", "user | password | role", "Season pass: 12 visits", "pass rate = 98.125%",
]  # fmt: skip


def filled(template, secret):
    return template.replace("§", secret)


@pytest.mark.parametrize("template", IN_PLACE + BY_NAME)
def test_the_secret_goes_and_the_rest_stays(template):
    assert redact(filled(template, SECRET)) == redact(filled(template, MASK)) == filled(template, MASK)


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_and_business_data_stay(text):
    assert redact(text) == text


@given(st.lists(st.sampled_from([filled(one, SECRET) for one in IN_PLACE + BY_NAME] + ORDINARY), max_size=5))
def test_neighbours_hide_no_secret_and_a_second_masking_changes_nothing(parts):
    once = redact("\n\n".join(parts))
    assert SECRET not in once and redact(once) == once


def test_code_is_masked_by_the_same_forms_and_stays_code():
    code = f'run("mysql -p{SECRET} shop")\nget(f"/a?key={{key}}")\npassword = ask_for_it()\n'
    assert masked(code) == [code.replace(SECRET, "REDACTED_1_")]


def test_a_documents_table_is_masked_by_its_headings():
    document, file = docx.Document(), io.BytesIO()
    cells = document.add_table(2, 3)._cells
    for cell, text in zip(cells, ["User", "Password", "Role", "ann", "opensesame", "Admin"], strict=True):
        cell.text = text
    document.save(file)
    row = read_document(api.Upload("a.docx", file.getvalue())).blocks[-1]
    assert (row.text, row.cells) == (f"ann | {MASK} | Admin", ["ann", MASK, "Admin"])


def test_a_metrics_table_is_masked_and_its_values_still_count_apart():
    rows = "".join(f"2026-01-0{n},/a?key={SECRET}{n % 2},{SECRET},s{n}abcdefg1,{n}000000\n" for n in (3, 2, 1))
    frame = read_frame(table(f"day,page,api_key,session_id,reset_password\n{rows}"), api.ReadOptions())
    assert [row[1:] for row in duckdb.read_parquet(str(frame.path)).fetchall()] == [
        (f"/a?key={MASK} #{n % 2 + 1}", f"{MASK} #1", f"s{n}abcdefg1", n * 10**6) for n in (3, 2, 1)
    ]
    again = io.BytesIO()
    duckdb.sql(f"SELECT 1 AS n, '{SECRET}' AS password").df().to_parquet(again)
    frame = read_frame(api.Upload("a.parquet", again.getvalue()), api.ReadOptions())
    assert duckdb.read_parquet(str(frame.path)).fetchall() == [(1, f"{MASK} #1")]


def test_no_secret_is_stored_from_a_cell_a_rule_a_correction_or_a_case(home):
    me, leak = api.connect(), f"mysql -p{SECRET}"
    api.import_file(me, "investments", table(f"id,company,description,outcome\nk,Kiln,Runs {leak},active"))
    api.import_file(me, "rules", table(f"Never run {leak}", "rules.txt"), api.ReadOptions(desk="pitch"))
    corrected = api.correct(me, "investments", "k", {"description": f"Ran {leak}"}, f"It was {leak}")
    report = api.answer(me, api.post.brief("Check this", platform="instagram", draft=f"We ran {leak}"))
    assert corrected.body.description == f"Ran mysql -p{MASK}" and report.saved
    api.disconnect()
    assert [path for path in home.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()] == []
