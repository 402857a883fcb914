"""The cloud profiles, against stand-ins on loopback that check what the services would."""

import base64
import itertools
import json
import time
from urllib.parse import parse_qsl

import jwt
import pytest
from support.cloud import AwsCore, AzureHub, GoogleCore
from support.jobs import act, figures, job, job_message, job_status, values
from support.pki import Authority, new_key, pem
from support.waiting import wait_until
from support.web import Reply, WebService


@pytest.fixture
def authority(tmp_path):
    return Authority(tmp_path / "pki")


def azure(cloud, authority, secret, more=""):
    text = f"HostName=localhost;DeviceId=device;{secret}"
    where = f"port = {cloud.port}\n{authority.trusted}"
    return f'type = "azure"\nconnection_string = "{text}"\n{where}{more}'


def send_with_one_too_large(api, cloud):
    texts = ["x" * (300_000 if number == 7 else 1000) for number in range(300)]
    api.write_lines("\n".join(f'note v="{text}" {n}000' for n, text in enumerate(texts)))
    assert figures(job_status(api, waiting=0)) == [300, 299, 0, 1, 0]
    assert values(cloud.records()) == texts[:7] + texts[8:]
    assert cloud.violations == []


def test_azure_tokens_are_renewed_before_they_expire_and_after_an_outage(
    start_hub, authority, cleanup
):
    cloud = cleanup(AzureHub(authority.server_context()))
    key = f"SharedAccessKey={cloud.KEY}"
    hub = start_hub(job(azure(cloud, authority, key, 'token_lifetime = "3s"'), "max_rate = 100"))
    numbers = itertools.count()

    def push_until(condition):
        def step():
            number = next(numbers)
            hub.api.write_lines(f"kiln v={number} {number}000")
            return condition()

        wait_until(step, "the next login")

    push_until(lambda: len(cloud.logins) >= 2)
    cloud.go_down()
    push_until(lambda: job_status(hub.api)["state"] == "down")
    cloud.is_up = True
    push_until(lambda: len(cloud.logins) >= 3)

    count = next(numbers)
    assert values(cloud.wait_for(count)) == list(range(count))
    assert cloud.logins[0].password != cloud.logins[1].password and cloud.violations == []
    assert cloud.KEY not in hub.stderr and "sig=" not in hub.stderr


def test_azure_takes_a_certificate_and_properties(start_hub, authority, cleanup):
    cloud = cleanup(AzureHub(authority.server_context(needs_client=True)))
    more = authority.client + 'properties = { site = "Hall 3+4" }'
    send_with_one_too_large(start_hub(job(azure(cloud, authority, "x509=true", more))).api, cloud)
    bags = [dict(parse_qsl(each.topic.rpartition("/")[2])) for each in cloud.publications]
    assert {(bag["site"], bag["$.ct"], bag["$.ce"]) for bag in bags} == {
        ("Hall 3+4", "application/json", "utf-8")
    }
    assert len({bag["$.mid"] for bag in bags}) == len(bags)


def test_a_wrong_key_shows_as_credentials_and_keeps_the_data(start_hub, authority, cleanup):
    cloud = cleanup(AzureHub(authority.server_context()))
    api = start_hub(job(azure(cloud, authority, "SharedAccessKey=AAAA"))).api
    api.write_lines("kiln v=1")
    assert figures(job_message(api, "refused the credentials")) == [1, 0, 1, 0, 0]
    assert "wrong signature" in cloud.violations[0]


def aws(cloud, authority, more):
    where = f'endpoint = "localhost"\nport = {cloud.port}\n{authority.trusted}'
    return f'type = "aws"\n{where}client_id = "device"\n{authority.client}{more}'


@pytest.mark.parametrize("alpn", [None, "x-amzn-mqtt-ca"])
def test_aws_gets_mutual_tls_and_messages_within_its_limits(start_hub, authority, cleanup, alpn):
    tls = authority.server_context(needs_client=True)
    tls.set_alpn_protocols(["x-amzn-mqtt-ca"])
    cloud = cleanup(AwsCore(tls))
    more = 'topic = "plant/{stream}"\n' + ("alpn = true" if alpn else "")
    send_with_one_too_large(start_hub(job(aws(cloud, authority, more))).api, cloud)
    assert [login.alpn for login in cloud.logins] == [alpn]


def test_aws_is_sent_under_a_hundred_messages_a_second_and_no_topic_too_long(
    start_hub, authority, cleanup
):
    cloud = cleanup(AwsCore(authority.server_context(needs_client=True)))
    api = start_hub(job(aws(cloud, authority, 'topic = "plant/data/{stream}"'))).api
    now = time.monotonic()
    api.write_lines("\n".join([f"s{n} v=1" for n in range(51)] + ["x" * 247 + " v=1"]))
    assert figures(job_status(api, waiting=0)) == [52, 51, 0, 1, 0]
    assert cloud.publications[-1].time - now >= 0.5 and cloud.violations == []


def test_a_topic_that_aws_forbids_points_to_the_policy(start_hub, authority, cleanup):
    cloud = cleanup(AwsCore(authority.server_context(needs_client=True)))
    api = start_hub(job(aws(cloud, authority, 'topic = "office"'))).api
    api.write_lines("kiln v=1")
    assert figures(job_message(api, "iot:Publish")) == [1, 0, 1, 0, 0]


@pytest.mark.parametrize("algorithm", ["RS256", "ES256"])
def test_google_iot_gets_a_signed_token(start_hub, authority, cleanup, tmp_path, algorithm):
    key = new_key(algorithm)
    (tmp_path / "key.pem").write_text(pem(key))
    cloud = cleanup(GoogleCore(authority.server_context()))
    cloud.decode = lambda token: jwt.decode(token, key.public_key(), [algorithm], audience="plant")
    destination = f"""
        type = "google-iot"
        host = "localhost"
        port = {cloud.port}
        project = "plant"
        region = "europe-west1"
        registry = "all"
        device = "dev"
        subfolder = "notes"
        algorithm = "{algorithm}"
        private_key_file = "../key.pem"
        {authority.trusted}
    """
    send_with_one_too_large(start_hub(job(destination)).api, cloud)
    assert {each.topic for each in cloud.publications} == {"/devices/dev/events/notes"}


def test_pubsub_gets_a_self_signed_token_and_base64(start_hub, authority, cleanup, tmp_path):
    key, email, published = new_key("RS256"), "hub@plant.test", []
    account = {
        "client_email": email,
        "private_key": pem(key),
        "private_key_id": "k1",
        "project_id": "plant",
    }
    (tmp_path / "account.json").write_text(json.dumps(account))

    def answer(request):
        token = request.headers["Authorization"].removeprefix("Bearer ")
        claims = jwt.decode(
            token, key.public_key(), ["RS256"], audience="https://pubsub.googleapis.com/"
        )
        assert (claims["iss"], claims["sub"], claims["exp"] - claims["iat"]) == (email, email, 3600)
        assert jwt.get_unverified_header(token)["kid"] == "k1"
        assert request.path == "/v1/projects/plant/topics/data:publish"
        assert len(request.body) < 10_000_000
        messages = json.loads(request.body)["messages"]
        for message in messages:
            published.extend(json.loads(base64.b64decode(message["data"], validate=True)))
        return Reply(200, b'{"messageIds":["1"]}') if messages else 400

    service = cleanup(WebService(authority.server_context()))
    service.answer = answer
    destination = f'type = "pubsub"\nurl = "{service.url}"\ntopic = "data"\n'
    destination += 'credentials_file = "../account.json"\n'
    api = start_hub(job(destination + authority.trusted)).api
    texts = ["?" * 3_000_000] * 3
    api.write_lines("\n".join(f'note v="{text}" {n}000' for n, text in enumerate(texts)))
    job_status(api, delivered=3)
    assert values(published) == texts and act(api, "test")["ok"]
