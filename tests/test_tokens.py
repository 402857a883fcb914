"""The administrator's credentials, tokens, and who may do what."""

import stat

import pytest
from support.sds import event

TOKEN = "/identity/connect/token"
GRANT = {"grant_type": "client_credentials"}


@pytest.fixture
def stranger(hub):
    return hub.client(logged_in=False)


def test_admin_json_is_private_and_outlives_restarts(hub):
    credentials = hub.credentials
    assert set(credentials) == {"client_id", "client_secret"}
    assert stat.S_IMODE((hub.data / "admin.json").stat().st_mode) == 0o600
    hub.crash_and_restart()
    hub.restart()
    assert hub.credentials == credentials


def test_one_hubs_secret_and_tokens_are_nothing_to_another(hub, start_hub):
    other = start_hub().client(logged_in=False)
    other.send("POST", TOKEN, data=GRANT | hub.credentials, status=400)
    other.token = hub.api.token
    other.refusal("GET", "~/Streams", status=401)


def test_discovery_leads_to_a_token_that_works(hub, stranger):
    discovery = stranger.get("/identity/.well-known/openid-configuration")
    assert discovery["token_endpoint"] == hub.url + TOKEN
    grant = stranger.send("POST", TOKEN, data=GRANT | hub.credentials, status=200).json()
    assert (grant["token_type"], grant["expires_in"]) == ("Bearer", 3600)

    stranger.token = grant["access_token"]
    assert stranger.stream_ids() == []
    assert hub.api.stream_ids() == [], "an earlier token stays valid"


def test_credentials_may_come_as_basic(hub, stranger):
    login = (hub.credentials["client_id"], hub.credentials["client_secret"])
    assert stranger.send("POST", TOKEN, data=GRANT, auth=login, status=200).json()["access_token"]


@pytest.mark.parametrize(
    ("mistake", "error"),
    [
        ({"client_secret": "wrong"}, "invalid_client"),
        ({"client_secret": ""}, "invalid_client"),
        ({"client_id": "nobody"}, "invalid_client"),
        ({"grant_type": "password"}, "unsupported_grant_type"),
    ],
)
def test_a_bad_login_gets_an_oauth_error(hub, stranger, mistake, error):
    reply = stranger.send("POST", TOKEN, data=GRANT | hub.credentials | mistake, status=400)
    assert reply.json()["error"] == error


def test_only_health_and_identity_are_open_without_a_valid_token(hub, stranger):
    stranger.send("GET", "/healthz", status=200)
    token = hub.api.token
    altered = token[:10] + ("A" if token[10] != "A" else "B") + token[11:]
    routes = ["GET ~/Types", "GET ~/Streams", "POST ~/Streams/a/Data", "POST ~/signups"]
    routes += ["POST /write", "POST /api/v2/write", "POST /weir/v1/last", "POST /weir/v1/history"]
    routes += ["GET /weir/v1/status", "POST /api/v1/Tenants/acme", "GET /api/v1/Tenants/default"]
    for stranger.token in (None, "nonsense", altered, token[:-2], hub.credentials["client_secret"]):
        for route in routes:
            stranger.refusal(*route.split(), status=401)


def test_secrets_and_tokens_are_never_shown_or_stored_elsewhere(hub, stranger):
    name, secret = hub.credentials["client_id"], hub.credentials["client_secret"]
    swapped = {"client_id": secret, "client_secret": name}
    replies = [
        stranger.send("POST", TOKEN, data=GRANT | hub.credentials, status=200),
        stranger.send("POST", TOKEN, data=GRANT | swapped, status=400),
        stranger.send("POST", "/write", b"m v=1", auth=(name, secret + "x"), status=401),
        stranger.send("GET", "~/Types", headers={"Authorization": f"Bearer {secret}"}, status=401),
        hub.api.send("GET", "/weir/v1/status", status=200),
    ]
    hub.stop()
    shown = hub.stderr + "".join(reply.text for reply in replies)
    assert secret not in shown and hub.api.token not in shown
    files = [path for path in hub.data.rglob("*") if path.is_file()]
    assert [path.name for path in files if secret.encode() in path.read_bytes()] == ["admin.json"]


def test_anonymous_loopback_opens_only_the_default_tenants_data(start_hub):
    hub = start_hub('[server]\nanonymous = "loopback"')
    hub.api.send("POST", "/api/v1/Tenants/acme", status=201)
    hub.api.send("POST", "/api/v1/Tenants/acme/Namespaces/gent", status=201)
    local = hub.client(logged_in=False)
    local.create_stream("kiln")
    local.insert("kiln", [event(0, 1)])
    assert local.values("kiln") == [1]

    local.refusal("GET", "/api/v1/Tenants/acme/Namespaces/gent/Streams", status=403)
    local.refusal("POST", "/write?tenant=acme&namespace=gent", b"m v=1", status=403)
    local.refusal("POST", "/api/v1/Tenants/other", status=403)
    local.refusal("GET", "~/Streams", headers={"Authorization": "Bearer wrong"}, status=401)


def test_anonymous_loopback_is_not_for_web_pages(start_hub):
    local = start_hub('[server]\nanonymous = "loopback"').client(logged_in=False)
    for headers in ({"Origin": "null"}, {"Sec-Fetch-Site": "cross-site"}, {"Host": "a.invalid"}):
        local.refusal("POST", "/write", b"m v=1", headers=headers, status=401)
    assert local.stream_ids() == []
