import time
from types import SimpleNamespace

import pytest
from starlette.responses import Response
from starlette.testclient import TestClient

from core import api, settings
from core.engine import team
from core.engine.sign_ins import SignIn, known_as
from core.ui import downloads, visitors
from tests.support.commands import precedent

ISSUER, DANA = "https://id.example", "dana@example.com"


@pytest.fixture(autouse=True)
def granted():
    api.grant(api.connect("firm"), DANA, "manager", ["ap"])


def claims(subject, email=DANA, **others):
    return {"iss": ISSUER, "sub": subject, "email": email, "iat": time.time()} | others


def roles(*given, **others):
    person = known_as(api.connect().services, SignIn.of(claims(*given, **others), 12))
    return api.connect_as(person, "firm").roles


@pytest.mark.parametrize("said", [{}, {"email_verified": False}, {"email_verified": "false"}, {"email_verified": None}])
def test_an_address_that_is_not_verified_holds_no_role_and_takes_none_away(said, monkeypatch):
    monkeypatch.setenv("PRECEDENT_ADMINS", "root@example.com")
    assert roles("2", **said) == roles("2", "root@example.com", **said) == {}
    assert roles("1", "Dana@Example.com", email_verified=True) == {"ap": "manager"}


@pytest.mark.parametrize("said", [{"email_verified": True}, {"email_verified": "true"}, {"xms_edov": True}])
def test_roles_stay_with_the_first_account_that_showed_the_address_verified(said):
    assert roles("1", **said) == {"ap": "manager"}
    assert roles("2", **said) == roles("1", iss="https://other.example", **said) == {}
    assert roles("1", "married@example.com", **said) == roles("1", "") == {"ap": "manager"}


def test_an_administrators_address_is_tied_too_and_a_strangers_is_not_kept(monkeypatch):
    monkeypatch.setenv("PRECEDENT_ADMINS", "root@example.com")
    assert [roles(subject, "root@example.com", email_verified=True) for subject in "12"] == [None, {}]
    assert roles("3", "passing@example.com", email_verified=True) == {}
    assert [one["account"] for one in precedent("accounts", "--json").json] == [f"{ISSUER}#1"]


def test_only_an_administrator_moves_an_address_to_another_account():
    roles("1", email_verified=True)
    with pytest.raises(api.Forbidden):
        team.bind(api.connect_as(DANA, "firm"), DANA, f"{ISSUER}#2")
    assert precedent("bind", DANA, "2").status == 2
    precedent("bind", DANA, f"{ISSUER}#2")
    assert (roles("1", email_verified=True), roles("2")) == ({}, {"ap": "manager"})
    precedent("bind", DANA, "none")
    assert (roles("2"), roles("3", email_verified=True)) == ({}, {"ap": "manager"})


def test_every_tying_and_untying_is_kept_with_who_did_it():
    roles("1", email_verified=True)
    root, eli = api.connect(actor="root"), "eli@example.com"
    for person, subject in ((DANA, "2"), (DANA, "2"), (eli, "2"), (eli, None), (eli, None)):
        team.bind(root, person, subject and f"{ISSUER}#{subject}")
    trail = precedent("accounts", "--trail", "--json").json
    assert [(one["person"], one["account"] and one["account"][-1], one["author"]) for one in trail] == [
        (DANA, "1", DANA), (DANA, "2", "root"), (DANA, None, "root"), (eli, "2", "root"), (eli, None, "root"),
    ]  # fmt: skip
    assert team.accounts(root) == []


@pytest.mark.parametrize(
    "person", ["bob", "bob@", "@example.com", "a@b@example.com", "<bob@example.com>", "b@x.com;", ""]
)
def test_a_role_or_an_account_is_given_only_to_an_address(person):
    assert precedent("grant", person, "viewer").status == precedent("bind", person, f"{ISSUER}#1").status == 2


def test_a_proxy_may_name_people_by_login_and_such_a_role_can_always_be_withdrawn(monkeypatch):
    monkeypatch.setenv("PRECEDENT_PROXY_USER_HEADER", "X-Forwarded-User")
    api.grant(api.connect("firm"), "bob", "viewer", ["ap"])
    assert api.connect_as("bob", "firm").roles == {"ap": "viewer"}
    monkeypatch.setenv("PRECEDENT_PROXY_USER_HEADER", "")
    api.grant(api.connect("firm"), "bob", None)
    assert api.connect_as("bob", "firm").roles == {}


def test_a_download_is_refused_once_the_sign_in_expires_or_its_account_is_untied(monkeypatch):
    given = {"OIDC_ISSUER": ISSUER, "URL": "https://precedent.example", "COOKIE_SECRET": "c" * 32}
    for name, value in (given | {"OIDC_CLIENT_ID": "precedent", "OIDC_CLIENT_SECRET": "s"}).items():
        monkeypatch.setenv(f"PRECEDENT_{name}", value)
    token, offers = claims("1", is_logged_in=True, email_verified=True), []
    roles("1", email_verified=True)
    files = SimpleNamespace(read_file=lambda _id: SimpleNamespace(content=b"A memo"))
    monkeypatch.setattr("streamlit.runtime.get_instance", lambda: SimpleNamespace(media_file_mgr=files))
    monkeypatch.setattr("streamlit.user", SimpleNamespace(to_dict=lambda: token))
    monkeypatch.setattr("streamlit.context", SimpleNamespace(cookies={"_streamlit_user": "hers"}, headers={}))
    monkeypatch.setattr("streamlit.download_button", lambda _label, offer, *_, **__: offers.append(offer))
    monkeypatch.setattr("core.ui.shell.caller", lambda: api.connect_as(DANA, "firm"))
    downloads.download("Markdown", "A memo", "memo.md")
    server = downloads.OnlyToWhomOffered(Response(offers[0]()))
    browser = TestClient(server, cookies={"_streamlit_user": "hers"})

    def status(hours_later):
        monkeypatch.setattr(downloads, "time", SimpleNamespace(time=lambda: token["iat"] + hours_later * 3600))
        return browser.get("/media/memo.md").status_code

    assert [status(11.9), status(12.1)] == [200, 403]
    team.bind(api.connect(), DANA, f"{ISSUER}#2")
    assert status(0) == 403


@pytest.mark.parametrize(("hours_ago", "lasts"), [(11.9, True), (12.1, False), (None, False)])
def test_a_sign_in_expires(hours_ago, lasts, monkeypatch):
    token = claims("1", is_logged_in=True, iat=hours_ago and time.time() - hours_ago * 3600)
    monkeypatch.setattr("streamlit.user", SimpleNamespace(to_dict=lambda: token))
    assert bool(visitors.sign_in(settings.load())) == lasts


def test_a_proxy_that_names_no_one_is_refused(monkeypatch):
    monkeypatch.setenv("PRECEDENT_BEHIND_PROXY", "true")
    monkeypatch.setattr("core.cli.dashboard._is_free", lambda *_: pytest.fail("it went on to listen"))
    ran = precedent("serve")
    assert ran.status == 2 and "PRECEDENT_PROXY_USER_HEADER" in ran.err
    assert settings.load().knows_people
