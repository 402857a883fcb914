"""`weir check`, and the configuration as `weir serve` takes it."""

import pytest
from support.hub import run_weir
from support.waiting import wait_until

MODBUS = '[[source]]\nname = "plc"\ntype = "modbus"\nurl = "tcp://127.0.0.1:1502"\n'
TAG = '[[source.tag]]\nname = "level"\nregister = "holding:0"\n'
SIMULATOR = '[[source]]\nname = "sim"\ntype = "simulator"\n[[source.tag]]\nname = "wave"\n'
JOB = '[[job]]\nname = "cloud"\n'
MQTT = '[job.destination]\ntype = "mqtt"\nurl = "mqtt://127.0.0.1:1883"\ntopic = "plant"\n'

# The file, with `#!` on the line to be blamed, and the key to be named.
MISTAKES = {
    "syntax": ("[feed]\nretention = = 1 #!", ""),
    "unknown table": ("\n[sever] #!", "sever"),
    "unknown key": ('[feed]\nretension = "1h" #!', "retension"),
    "duration": ('[feed]\nretention = "soon" #!', "retention"),
    "duration without a unit": ("[feed]\nretention = 5 #!", "retention"),
    "size": ('[feed]\nmax_size = "10 bags" #!', "max_size"),
    "choice": ('[server]\nanonymous = "all" #!', "anonymous"),
    "address": ('[server]\nlisten = "127.0.0.1:99999" #!', "listen"),
    "unset variable": ('[server]\ndata = "${WEIR_TEST_UNSET}" #!', "WEIR_TEST_UNSET"),
    "missing key": (MODBUS + '[[source.tag]] #!\nname = "level"', "register"),
    "source type": ('[[source]]\nname = "a"\ntype = "abacus" #!', "type"),
    "range": (MODBUS + "unit = 256 #!\n" + TAG, "unit"),
    "zero poll": (MODBUS + 'poll = "0s" #!\n' + TAG, "poll"),
    "key of another type": (SIMULATOR + 'register = "holding:0" #!', "register"),
    "register": (MODBUS + TAG.replace('"holding:0"', '"4001" #!'), "register"),
    "wide coil": (MODBUS + TAG.replace("holding", "coil") + 'type = "int32" #!', "type"),
    "repeated tag": (MODBUS + TAG + TAG.replace('"level"', '"LEVEL" #!'), "name"),
    "tag id": (MODBUS + TAG.replace('"level"', '"a/b" #!'), "name"),
    "repeated job": (JOB + MQTT + JOB.replace('"cloud"', '"cloud" #!') + MQTT, "name"),
    "search": (JOB + 'select = "(a" #!\n' + MQTT, "select"),
    "no destination": ('[[job]] #!\nname = "cloud"', "destination"),
    "scheme": (JOB + MQTT.replace('mqtt://127.0.0.1:1883"', 'http://127.0.0.1" #!'), "url"),
    "topic": (JOB + MQTT.replace('"plant"', '"plant/+" #!'), "topic"),
    "half a scaling": (SIMULATOR.replace("tag]]", "tag]] #!") + "raw_min = 0", "raw_max"),
    "alarm order": (SIMULATOR + "lo = 5\nhi = 4 #!", "hi"),
    "scaled coil": (MODBUS + TAG.replace("holding", "coil") + "scale = 2 #!", "scale"),
    "reserved field": (SIMULATOR + 'fields = { TagName = "x" } #!', "fields"),
    "missing tag file": (MODBUS + 'tag_file = "none.csv" #!', "tag_file"),
    "health tag": (MODBUS + 'health_tag = "level"\n' + TAG.replace('l"\n', 'l" #!\n'), "name"),
    "misspelt key": (MODBUS + 'tiemout = "1s" #!\n' + TAG, "did you mean timeout?"),
    "limits": (SIMULATOR + "min = 5\nmax = 1 #!", "max"),
}


@pytest.fixture
def config(tmp_path):
    return tmp_path / "weir.toml"


@pytest.mark.parametrize("text", ["", MODBUS + TAG + SIMULATOR + JOB + MQTT], ids=["empty", "full"])
def test_check_accepts_a_good_file_and_creates_nothing(config, text):
    config.write_text('[server]\ndata = "data"\n' + text if text else "")
    result = run_weir("check", "--config", config)
    assert result.returncode == 0, result.stderr
    assert list(config.parent.iterdir()) == [config]


@pytest.mark.parametrize("case", MISTAKES)
def test_check_names_the_file_line_and_key_of_a_mistake(config, case):
    text, key = MISTAKES[case]
    config.write_text(text)
    line = text[: text.index("#!")].count("\n") + 1
    result = run_weir("check", "--config", config)
    assert result.returncode != 0
    assert key in result.stderr.partition(f"{config}:{line}:")[2], result.stderr
    assert f"{config}:{line}:" in result.stderr


def test_check_names_a_missing_file(config):
    result = run_weir("check", "--config", config)
    assert result.returncode != 0 and str(config) in result.stderr


@pytest.mark.parametrize("password", ['"hunter2', "hunter2", '["hunter2"]', '"hunter2${"'])
def test_a_mistake_in_a_password_does_not_show_it(config, password):
    config.write_text(f'{JOB}{MQTT}username = "hub"\npassword = {password}\n')
    result = run_weir("check", "--config", config)
    assert result.returncode != 0 and "hunter2" not in result.stdout + result.stderr


def test_serve_refuses_a_bad_file_before_touching_the_data(config):
    config.write_text('[feed]\nretention = "soon"')
    data = config.parent / "data"
    result = run_weir("serve", "--config", config, "--data", data, "--listen", "127.0.0.1:0")
    assert result.returncode != 0 and f"{config}:2:" in result.stderr
    assert not data.exists()


def test_a_taken_port_is_named_and_the_data_folder_is_relative_to_the_file(hub, config):
    config.write_text(f'[server]\nlisten = "127.0.0.1:{hub.port}"\ndata = "beside"')
    result = run_weir("serve", "--config", config)
    assert result.returncode != 0 and f"127.0.0.1:{hub.port}" in result.stderr
    assert (config.parent / "beside").is_dir()


def test_text_takes_environment_variables(start_hub):
    config = SIMULATOR.replace("wave", "${SITE}.$${SITE}")
    api = start_hub(config, environment={"SITE": "gent"}).api
    assert wait_until(api.stream_ids, "the tag") == ["gent.${SITE}"]
