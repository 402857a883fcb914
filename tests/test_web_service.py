"""A push job to a web service."""

import base64
import itertools
import json
from urllib.parse import parse_qs

import pytest
from support.jobs import act, command, figures, job, job_message, job_status, numbered, values
from support.pki import Authority
from support.waiting import wait_until
from support.web import Reply, WebService


@pytest.fixture
def start_job(start_hub, service):
    def start(settings="", destination=""):
        hub = start_hub(job(service.destination + destination, settings))
        hub.api.create_stream("kiln")
        return hub

    return start


def test_method_headers_login_and_gzip_are_as_configured(start_job, service):
    more = 'method = "put"\ngzip = true\nheaders = { X-Site = "Gent" }\n'
    more += 'username = "u"\npassword = "p:w"'
    start_job(destination=more).api.insert("kiln", numbered(range(3)))
    assert values(service.wait_for(3)) == [0, 1, 2]
    (request,) = service.requests
    assert (request.method, request.path, request.headers["X-Site"]) == ("PUT", "/in", "Gent")
    assert request.headers["Authorization"] == "Basic " + base64.b64encode(b"u:p:w").decode()
    assert request.headers["Content-Encoding"] == "gzip"
    assert request.headers["Content-Type"] == "application/json"


def test_an_oauth_token_is_reused_and_renewed_when_it_is_refused(start_job, service):
    tokens = []

    def answer(request):
        if request.path != "/token":
            return 204 if request.headers["Authorization"] == f"Bearer {tokens[-1]}" else 401
        form = parse_qs(request.body.decode())
        assert (form["client_secret"], form["scope"]) == (["s&cret"], ["a b"])
        tokens.append(f"token{len(tokens)}")
        return Reply(200, json.dumps({"access_token": tokens[-1], "expires_in": "3600"}).encode())

    service.answer = answer
    login = f'token_url = "{service.url}/token"\nclient_id = "c"\n'
    login += 'client_secret = "s&cret"\nscope = "a b"'
    hub = start_job(destination=login)
    for number in range(3):
        if number == 2:
            tokens.append("revoked")
        hub.api.insert("kiln", numbered([number]))
        job_status(hub.api, delivered=number + 1)
    assert tokens == ["token0", "revoked", "token2"]
    assert "is down" not in hub.stderr


def test_tls_checks_both_sides_and_a_proxy_is_used(start_hub, service, tmp_path, cleanup):
    authority = Authority(tmp_path / "pki")
    server = cleanup(WebService(authority.server_context(needs_client=True)))
    stranger = cleanup(WebService(authority.server_context("stranger")))
    cases = {
        "good": server.destination + authority.trusted + authority.client,
        "unchecked": stranger.destination + "verify = false",
        "proxied": f'type = "http"\nurl = "http://127.0.0.1:9/far"\nproxy = "{service.url}"',
        "untrusted": server.destination + authority.client,
        "misnamed": stranger.destination + authority.trusted,
        "anonymous": server.destination + authority.trusted,
    }
    api = start_hub("".join(job(case, name=name) for name, case in cases.items())).api
    api.write_lines("kiln v=1")
    for name in ("good", "unchecked", "proxied"):
        job_status(api, name, delivered=1)
    for name in ("untrusted", "misnamed"):
        assert "certificate" in job_status(api, name, state="down", waiting=1)["message"]
    job_status(api, "anonymous", state="down", waiting=1)
    assert (len(server.requests), len(stranger.requests)) == (1, 1)
    assert [request.path for request in service.requests] == ["http://127.0.0.1:9/far"]


def test_a_refused_record_is_parked_with_the_reply_and_can_be_sent_again(start_job, service):
    service.answer = lambda r: Reply(400, b"not 637") if b'"value":637}' in r.body else 204
    hub = start_job()
    hub.api.insert("kiln", numbered(range(1000)))
    assert figures(job_status(hub.api, waiting=0)) == [1000, 999, 0, 1, 0]
    assert values(service.records()) == [*range(637), *range(638, 1000)]
    assert len(service.requests) < 60

    hub.crash_and_restart()
    (parked,) = json.loads(command(hub, "jobs", "parked", "cloud"))
    assert parked["record"]["value"] == 637 and "400 not 637" in parked["reason"]
    assert "1 of the tag's records are parked" in command(hub, "why", "kiln")

    service.recover()
    assert "1 record(s) queued" in command(hub, "jobs", "parked", "cloud", "--resend")
    assert service.wait_for(1000)[-1] == parked["record"]
    assert figures(job_status(hub.api, waiting=0)) == [1000, 1000, 0, 0, 0]


def test_parked_records_that_are_discarded_count_as_lost(start_job, service):
    service.fail(422)
    hub = start_job()
    hub.api.insert("kiln", numbered(range(20)))
    job_status(hub.api, parked=20)
    command(hub, "jobs", "parked", "cloud", "--discard")
    assert figures(job_status(hub.api)) == [20, 0, 0, 0, 20]


@pytest.mark.parametrize("status", [503, 401, 404, 302, None])
def test_other_failures_are_retried_with_growing_pauses_and_park_nothing(
    start_job, service, status
):
    service.answer = lambda request: (
        status and Reply(status, request.headers["Authorization"].encode())
    )
    hub = start_job('max_retries = 1\nold_data_interval = "200ms"', 'token = "horse-battery"')
    hub.api.insert("kiln", numbered(range(10)))
    wait_until(lambda: len(service.requests) >= 8, "the attempts")
    down = job_status(hub.api, state="down")
    assert figures(down) == [10, 0, 10, 0, 0] and str(status or "no answer") in down["message"]
    assert "horse" not in down["message"] + hub.stderr + json.dumps(hub.api.last())
    assert max(b.time - a.time for a, b in itertools.pairwise(service.requests[:8])) >= 0.16
    assert len({request.headers["Idempotency-Key"] for request in service.requests}) == 1

    service.recover()
    assert values(service.wait_for(10)) == list(range(10))
    assert figures(job_status(hub.api, state="ok", waiting=0)) == [10, 10, 0, 0, 0]


def test_retry_after_is_obeyed_until_someone_says_go_on(start_job, service):
    service.answer = lambda _: Reply(429, headers={"Retry-After": "3000"})
    api = start_job().api
    api.insert("kiln", numbered([1]))
    job_message(api, "429")
    api.wait_for_last("weir.job.cloud.ok", Value=False)
    service.recover()
    assert len(service.requests) == 1
    act(api, "resume")
    job_status(api, delivered=1)


@pytest.mark.parametrize("refusal", [413, None])
def test_the_job_learns_how_much_the_service_takes(start_job, service, refusal):
    service.answer = lambda request: refusal if len(request.body) > 50_000 else 204
    api = start_job("max_retries = 1").api
    texts = ["x" * (300_000 if number == 100 else 500) for number in range(1000)]
    api.write_lines("\n".join(f'note v="{text}" {n}000' for n, text in enumerate(texts)))
    assert figures(job_status(api, waiting=0)) == [1000, 999, 0, 1, 0]
    assert values(service.records()) == texts[:100] + texts[101:]


def test_a_conflict_can_mean_delivered(start_job, service):
    service.fail(409)
    api = start_job(destination='on_conflict = "delivered"').api
    api.insert("kiln", numbered(range(3)))
    assert figures(job_status(api, waiting=0)) == [3, 3, 0, 0, 0]
