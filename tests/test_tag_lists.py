"""Tags in spreadsheets: a source's `tag_file`, and `weir tags export` and `import`."""

import csv
import io

import pytest
from support.hub import run_weir
from support.sources import source

HEADER = "name,register,type,scale,invert,description,fields.Área\n"
PLAIN = HEADER + 'Température,40001,int16,0.125,,"In, out; ""raw""",Süd\nrun,coil:0,,,true,,\n'
EUROPEAN = (
    "Name;Register;Type;Scale;Invert;Description;fields.Área\r\n"
    'Température;40001;INT16;0,125;;"In, out; ""raw""";Süd\r\nrun;coil:0;;;WAHR;;\r\n'
)
SAVED_AS = {
    "plain": (PLAIN.encode(), "UTF-8"),
    "european": (EUROPEAN.encode("utf-8-sig"), "UTF-8"),
    "titled": (f"Boiler tags;;;\r\n;;;\r\n{EUROPEAN};;;;;;\r\n".encode(), "UTF-8"),
    "windows": (EUROPEAN.replace("WAHR", "VRAI").encode("cp1252"), "windows-1252"),
    "unicode text": (
        EUROPEAN.replace("; ", "@").replace(";", "\t").replace("@", "; ").encode("utf-16"),
        "UTF-16",
    ),
}


def plc(device, tags=None, name="plc", **keys):
    return source(name, "modbus", tags or {}, url=device.url, **keys)


def test_a_tag_file_reads_the_same_however_it_was_saved(start_hub, device, tmp_path):
    config = ""
    for number, (content, encoding) in enumerate(SAVED_AS.values()):
        (file := tmp_path / f"{number}.csv").write_bytes(content)
        keys = {"namespace": f"n{number}", "tag_file": f"../{file.name}", "active": False}
        config += plc(device, name=f"plc{number}", tag_file_encoding=encoding, **keys)
    api = start_hub(config).api
    first = {"name": "Température", "register": "40001", "type": "int16", "scale": 0.125}
    first |= {"description": 'In, out; "raw"', "fields": {"Área": "Süd"}}
    for number in range(len(SAVED_AS)):
        found = api.get(f"/weir/v1/sources/plc{number}/tags")
        assert found == [first, {"name": "run", "register": "coil:0", "invert": True}]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"name,adress\na,1", ["row 1: column adress", "unknown key"]),
        (b"name,regster\na,1", ["did you mean register?"]),
        (b"name,register,hi\na,1,\nb,40001,x\n", ["row 2: column register", "row 3: column hi"]),
        (b"name;register;hi\na;40001;1.500", ["row 2: column hi", "thousands"]),
        (b"name,register,node\na,40001,i=1", ["row 2: column node", "another type"]),
        (b"name,register\n\xe9,40001", ["row 2", "not UTF-8"]),
    ],
)
def test_check_names_the_row_and_column_of_each_mistake(device, tmp_path, content, words):
    (tmp_path / "tags.csv").write_bytes(content)
    (tmp_path / "weir.toml").write_text(plc(device, tag_file="tags.csv"))
    result = run_weir("check", "--config", tmp_path / "weir.toml")
    assert result.returncode != 0
    assert all(word in result.stderr for word in ["tags.csv", *words]), result.stderr


def test_an_export_is_edited_in_a_spreadsheet_and_imported(start_hub, device, tmp_path):
    device.set("holding", 0, list(range(501)))
    device.start()
    facts = {"scale": 1.125, "offset": -0.5, "description": "=1+1; é", "jobs": ["a", "b"]}
    tags = {f"t{n}": {"register": f"holding:{n}", "deadband": 0} | facts for n in range(500)}
    waves = source("sim", "simulator", {"w": {"signal": "sequence", "values": [1.5], "poll": "1h"}})
    hub = start_hub(plc(device, tags, timeout="30s") + waves)
    hub.api.wait_for_status("sources", "plc", state="ok")
    hub.api.wait_for_status("sources", "sim", state="ok")
    before = hub.api.history()
    file = tmp_path / "tags.csv"

    def tags_command(*arguments):
        return run_weir("tags", *arguments, "--data", hub.data)

    for options in ([], ["--semicolons"]):
        file.write_text(exported := tags_command("export", *options).stdout)
        unedited = tags_command("import", file, "--apply").stdout
        assert "0 to add, 0 to change, 0 to remove, 501 unchanged" in unedited
    assert hub.api.get("/weir/v1/sources/plc")["origin"] == "file"
    rows = list(csv.DictReader(io.StringIO(exported.removeprefix("\ufeff")), delimiter=";"))
    assert (rows[0]["scale"], rows[0]["description"]) == ("1,125", "'=1+1; é")

    def save(*more):
        with file.open("w", encoding="utf-8-sig", newline="") as out:
            writer = csv.DictWriter(out, [*rows[0], "type"], delimiter=";")
            writer.writeheader()
            writer.writerows([*rows, *more])

    added = rows[0] | {"name": "Kühler", "register": "holding:500", "scale": "2,5"}
    rows[7]["unit"] = "m³/h"
    save(added, rows[3], rows[4] | {"name": "new", "type": "float"})
    faulty = tags_command("import", file, "--apply")
    assert faulty.returncode != 0
    for words in (
        "row 503: add 'Kühler'",
        "row 9: change 't7' in source 'plc'\n  unit: '' -> 'm³/h'",
        "error: row 504: column name: another tag",
        "error: row 505: column type: 'float' is not one of",
    ):
        assert words in faulty.stdout
    hub.api.send("POST", "/weir/v1/tag-list?apply=true", file.read_bytes(), status=400)

    save(added)
    assert "preview" in tags_command("import", file).stdout
    assert hub.api.get("/weir/v1/sources/plc")["tags"] == 500
    assert "1 to add, 1 to change" in tags_command("import", file, "--apply").stdout
    hub.api.wait_for_last("Kühler", Value=1249.5)
    after = hub.api.history()
    assert after.pop("Kühler") and after == before


def test_an_import_changes_only_its_columns_and_can_remove_and_move_tags(start_hub):
    first = source("a", "memory", {"x": {"unit": "m", "hi": 5}, "y": {}, "z": {}})
    api = start_hub(first + source("b", "memory", {})).api

    def send(sheet, **query):
        return api.send(
            "POST", "/weir/v1/tag-list", sheet.encode(), params=query, status=200
        ).json()

    send("name,fields.area\nx,North", source="a", apply="true")
    assert send("NAME,FIELDS.AREA\nx,", source="a", apply="true")["changed"]

    moving = "source,name,hi\n,x,\nb,y,1\n"
    mistakes = send(moving)["errors"]
    assert [(each["row"], each["column"]) for each in mistakes] == [(2, "source"), (3, "name")]
    report = send(moving, source="a", remove_missing="true", apply="true")
    assert [tag["name"] for tag in report["removed"]] == ["y", "z"]
    assert api.get("/weir/v1/sources/a/tags") == [{"name": "x", "unit": "m"}]
    assert api.get("/weir/v1/sources/b/tags") == [{"name": "y", "hi": 1}]


def test_first_values_are_read_as_the_spreadsheet_wrote_them(start_hub, tmp_path):
    (tmp_path / "tags.csv").write_text("name;type;initial\na;;1,5\nb;bool;WAHR\nc;string;1,5\n")
    api = start_hub(source("panel", "memory", {}, tag_file="../tags.csv")).api
    for name, value in {"a": 1.5, "b": True, "c": "1,5"}.items():
        api.wait_for_last(name, Value=value)
