"""Which server gets which key."""

import pytest

from leaklab import api
from leaklab.files.errors import UserError
from leaklab.models.endpoint_address import address_of, key_envs

SECRETS = {
    "OPENAI_API_KEY": "secret-key",
    "OPENAI_ADMIN_KEY": "secret-admin",
    "OPENAI_ORG_ID": "secret-organisation",
    "OPENAI_PROJECT_ID": "secret-project",
    "OPENAI_CUSTOM_HEADERS": "X-Gateway: secret-header",
}


@pytest.fixture
def secrets(server, monkeypatch):
    for name, value in (SECRETS | {"OTHER_KEY": "the-other-key"}).items():
        monkeypatch.setenv(name, value)


@pytest.mark.parametrize(
    ("url", "gets_it"),
    [
        ("https://api.openai.com/v1", True),
        ("HTTPS://API.OpenAI.com:443/v1#m", True),
        ("https://eu.api.openai.com/v1", True),
        ("https://gateway.example:443/other/path", True),
        ("http://api.openai.com/v1", False),
        ("https://api.openai.com:8443/v1", False),
        ("https://api.openai.com.example/v1", False),
        ("https://myapi.openai.com/v1", False),
        ("https://api.openai.com@stranger.example/v1", False),
        ("https://stranger.example/api.openai.com#api.openai.com", False),
        ("http://gateway.example/v1", False),
        ("https://gateway.example:444/v1", False),
    ],
)
def test_the_openai_key_is_for_its_own_host_and_the_base_url(secrets, monkeypatch, url, gets_it):
    """Only the address is worked out: nothing is sent."""
    monkeypatch.setenv("OPENAI_BASE_URL", "https://gateway.example/v1")
    assert address_of(url).key == "secret-key" * gets_it


@pytest.mark.parametrize(("name", "sent"), [(None, "none"), ("OTHER_KEY", "the-other-key")])
@pytest.mark.parametrize("custom", ["X-Gateway: secret-header", "authorization: Bearer secret-header"])
def test_another_server_sees_nothing_meant_for_openai(server, task, secrets, monkeypatch, name, sent, custom):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", custom)
    assert api.score(server.url, task, limit=2, api_key_env=name).accuracy == 1
    assert [headers["Authorization"] for headers in server.headers] == [f"Bearer {sent}"] * 3
    assert not any("secret" in str(headers) for headers in server.headers)


def test_the_base_url_gets_the_organisation_too(server, task, secrets, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    api.score(server.url, task, limit=1)
    assert server.headers[-1]["OpenAI-Organization"] == "secret-organisation"


def test_a_password_in_the_url_is_still_sent(server, task, secrets):
    api.score(server.url.replace("//", "//me:pw@"), task, limit=1)
    assert server.keys == {"Basic bWU6cHc="}


def test_a_redirect_is_followed_only_on_the_same_server(server, new_server, task, secrets):
    stranger = new_server()
    server.reply = lambda body: (307, {}, f"{stranger.url}/chat/completions")
    with pytest.raises(UserError, match="redirects to http"):
        api.score(server.url, task, api_key_env="OTHER_KEY")
    assert not stranger.headers
    moves = [(307, {}, "/v2/chat/completions")]
    server.reply = lambda body: moves.pop() if moves else server.right(body)
    assert api.score(server.url, task, limit=1).accuracy == 1


def test_a_key_goes_to_the_first_server_that_is_named(secrets):
    models = ["./local", "http://127.0.0.1:1/v1#a", "http://127.0.0.1:2/v1#a", "http://127.0.0.1:1/v1#b"]
    assert key_envs(models, "OTHER_KEY") == [None, "OTHER_KEY", None, "OTHER_KEY"]
    with pytest.raises(UserError, match="no model here is a URL"):
        key_envs(["./local"], "OTHER_KEY")


def test_a_variable_with_no_key_is_refused(server, task, refusal, monkeypatch):
    monkeypatch.setenv("BLANK_KEY", " ")
    for name in ("BLANK_KEY", "UNSET_KEY"):
        assert f"{name} is unset or empty" in refusal("score", server.url, task, "--api-key-env", name)
    assert "typed" not in refusal("score", server.url, task, "--api-key-env", "sk-typed-in-its-place")
    assert not server.headers
