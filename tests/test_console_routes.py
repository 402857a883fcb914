"""The routes that the console relies on, without a browser."""

import json

import pytest
from support.access import Member
from support.client import Signup
from support.hub import run_weir
from support.jobs import figures, job, job_status, numbered, values
from support.opcua import opcua_source
from support.sds import event
from support.waiting import wait_until

JOB = "/weir/v1/jobs/cloud"


def web_job(service, **destination):
    return {
        "select": "a",
        "push_interval": "10ms",
        "retry_delay": "10ms",
        "old_data_interval": "50ms",
        "destination": {"type": "http", "url": service.url, **destination},
    }


def test_the_files_are_public_and_under_a_strict_policy(hub):
    visitor = hub.client(logged_in=False)
    for path, kind in (
        ("/", "html"),
        ("/console/main.js", "javascript"),
        ("/console/main.css", "css"),
    ):
        reply = visitor.send("GET", path, status=200)
        assert reply.headers["Content-Type"].startswith(f"text/{kind}") and reply.content
        policy = reply.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy
        visitor.send("GET", path, headers={"If-None-Match": reply.headers["ETag"]}, status=304)
    visitor.refusal("GET", "/console/..%2Fadmin.json", status=404)


def test_a_link_signs_in_once_with_the_rights_of_its_maker(start_hub):
    hub = start_hub('[server]\nanonymous = "loopback"')
    visitor = hub.client(logged_in=False)
    visitor.refusal("POST", "/weir/v1/sign-in/link", status=401)
    printed = run_weir("console", f"--url={hub.url}").stdout
    readers = Member(hub, "reader").send("POST", "/weir/v1/sign-in/link", status=201).json()["link"]
    for link, role in ((printed.strip(), "administrator"), (readers, "reader")):
        address, code = link.split("/#/sign-in?code=")
        assert address == hub.url
        visitor.refusal("POST", "/weir/v1/sign-in", {"code": code[:-1]}, status=403)
        browser = hub.client()
        browser.token = visitor.send("POST", "/weir/v1/sign-in", {"code": code}, status=200).json()[
            "access_token"
        ]
        assert browser.get("/weir/v1/me")["role"] == role
        assert "been used" in visitor.refusal(
            "POST", "/weir/v1/sign-in", {"code": code}, status=403
        )


def test_a_saved_job_keeps_its_backlog_and_secrets_through_edits_and_a_kill(hub, service):
    api = hub.api
    api.create_stream("a")
    secrets = {"username": "u", "password": "hush-1", "headers": {"X-Key": "hush-2"}}
    made = api.send("PUT", f"{JOB}/settings", web_job(service, **secrets), status=201)
    assert made.json()["origin"] == "api" and "hush" not in made.text
    service.fail()
    api.update("a", numbered(range(5)))
    job_status(api, state="down", waiting=5)

    api.send("PUT", f"{JOB}/settings", made.json()["settings"] | {"max_batch": 2}, status=200)
    hub.crash_and_restart()
    service.recover()
    assert values(service.wait_for(5)) == list(range(5))
    assert figures(job_status(api, delivered=5)) == [5, 5, 0, 0, 0]
    assert service.requests[-1].headers["X-Key"] == "hush-2"
    assert service.requests[-1].headers["Authorization"].startswith("Basic")
    assert "hush" not in hub.stderr

    api.send("DELETE", JOB, status=204)
    hub.restart()
    assert api.status()["jobs"] == []
    api.refusal("DELETE", JOB, status=404)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"push_interval": "soon"}, "push_interval"),
        ({"selct": "a"}, "did you mean select"),
        ({"payload_log": "admin.json"}, "only in the configuration file"),
        ({"name": "other"}, "the path's is"),
        ({"destination": {"type": "pigeon"}}, "destination.type"),
        ({"destination": {"type": "mqtt"}}, "destination.url"),
        ({"destination": None}, "destination.type"),
    ],
)
def test_a_faulty_job_changes_nothing(api, service, change, cause):
    saved = api.send("PUT", f"{JOB}/settings", web_job(service), status=201).json()
    assert cause in api.refusal("PUT", f"{JOB}/settings", web_job(service) | change, status=400)
    assert api.get(f"{JOB}/settings") == saved


def test_the_file_owns_its_jobs_and_takes_over_a_saved_one(hub, service):
    api = hub.api
    api.create_stream("a")
    api.send("PUT", f"{JOB}/settings", web_job(service), status=201)
    api.update("a", numbered([1]))
    job_status(api, delivered=1)
    hub.config = job(f'type = "http"\nurl = "{service.url}"', 'select = "a"')
    hub.restart()
    assert api.get(f"{JOB}/settings")["origin"] == "file"
    assert len(api.status()["jobs"]) == 1 and job_status(api)["delivered"] == 1
    api.refusal("PUT", f"{JOB}/settings", web_job(service), status=409)
    api.refusal("DELETE", JOB, status=409)
    hub.config = ""
    hub.restart()
    assert api.status()["jobs"] == []


def test_a_saved_job_that_no_longer_passes_its_checks_shows_as_down(hub, service, tmp_path):
    (authority := tmp_path / "ca.pem").write_text("")
    settings = web_job(service, url=service.url.replace("http", "https"), ca_file=str(authority))
    hub.api.send("PUT", f"{JOB}/settings", settings, status=201)
    authority.unlink()
    hub.restart()
    assert "ca_file" in job_status(hub.api, state="down")["message"]
    hub.api.send("PUT", f"{JOB}/settings", web_job(service), status=200)
    job_status(hub.api, state="ok")


def test_a_draft_is_previewed_and_tested_but_not_saved(api, service):
    api.create_stream("a")
    api.update("a", numbered([7]))
    preview = api.send("POST", f"{JOB}/draft/preview", web_job(service), status=200).json()
    assert values(json.loads(preview["payload"])) == [7]
    assert api.send("POST", f"{JOB}/draft/test", web_job(service), status=200).json()["ok"]
    service.fail(401)
    assert not api.send("POST", f"{JOB}/draft/test", web_job(service), status=200).json()["ok"]
    assert api.status()["jobs"] == [] and service.records() == []


def test_only_the_hubs_administrators_reach_into_its_network(start_hub, service, ua_server):
    hub = start_hub(opcua_source(ua_server.url, {}))
    hub.api.send("PUT", f"{JOB}/settings", web_job(service), status=201)
    member = Member(hub, "administrator")
    for method, path in (
        ("GET", "/settings"),
        ("PUT", "/settings"),
        ("DELETE", ""),
        ("POST", "/draft/test"),
        ("POST", "/draft/preview"),
    ):
        member.refusal(method, JOB + path, web_job(service), status=403)
    for probe in ("registers?register=40001", "nodes", "variables", "certificates"):
        member.refusal("GET", f"/weir/v1/sources/line/{probe}", status=403)
    member.refusal("POST", "/weir/v1/sources/line/trust", {"fingerprint": ""}, status=403)
    assert "not of type modbus" in hub.api.refusal(
        "GET", "/weir/v1/sources/line/registers", status=400
    )


def test_a_certificate_is_trusted_only_by_its_fingerprint(start_hub, ua_server):
    ua_server.start({"a": 1})
    api = start_hub(opcua_source(ua_server.url, {}, security=None)).api
    path = "/weir/v1/sources/line"
    for wrong in ({}, {"fingerprint": "AB" * 20}):
        api.refusal("POST", f"{path}/trust", wrong, status=400)
    assert not api.get(f"{path}/certificates")["server"]["trusted"]
    api.send(
        "POST", f"{path}/trust", {"fingerprint": ua_server.certificate.fingerprint}, status=204
    )
    assert api.get(f"{path}/certificates")["server"]["trusted"]


def test_a_signups_lag_is_the_commits_after_its_last_read(hub):
    api = hub.api
    api.create_stream("a")
    signup = Signup(api, "a")
    assert "last_read" not in api.get("/weir/v1/signups")[0]
    signup.read()
    for number in range(3):
        api.update("a", [event(number, number)])
    assert api.get("/weir/v1/signups")[0]["commits_behind"] == 3
    assert Member(hub, "reader").get("/weir/v1/signups") == []
    signup.read()
    assert api.get("/weir/v1/signups")[0]["commits_behind"] == 0


def test_totals_count_only_the_callers_tenants(hub):
    stranger = Member(hub, "writer", tenant="acme")
    hub.api.write_lines("m a=1,b=2")
    stranger.write_lines("m a=1", tenant="acme")
    wait_until(lambda: hub.api.get("/weir/v1/totals")["events"] == 3, "the count")
    assert stranger.get("/weir/v1/totals").items() >= {"streams": 1, "events": 1}.items()


def test_a_job_that_the_api_made_has_a_file_until_it_is_deleted(hub, service):
    settings = {"destination": {"type": "http", "url": service.url}}
    hub.api.send("PUT", "/weir/v1/jobs/cloud/settings", settings, status=201)
    copy = hub.data / "saved-jobs/cloud.json"
    assert service.url in copy.read_text()
    hub.api.send("DELETE", "/weir/v1/jobs/cloud", status=204)
    assert not copy.exists()
    hub.api.send("PUT", "/weir/v1/jobs/..%2Fadmin/settings", settings, status=201)
    assert (hub.data / "saved-jobs/..%2Fadmin.json").exists()
    assert "client_secret" in hub.credentials
