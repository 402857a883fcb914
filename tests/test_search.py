"""The search language."""

from contextlib import closing

import pytest
from support.hub import Hub

# Name, description, tags and metadata.
STREAMS = {
    "a": ("Main kiln", "Shell temperature.", ["hot"], {"Site": "Gent", "Line no": "7"}),
    "b": ("Kilns", "ratio:1 (rough)", [], {"Site": "Liège"}),
    "c": ("Dryer", "Feeds Kiln.2", ["hot", "wet zone"], {"Sister": "Genk"}),
    "d": ("Main kiln dryer", "5*3", [], {"Idea": "a"}),
}
FINDS = {
    "": "abcd",
    "*": "abcd",
    "KILN": "ad",
    "LIÈGE": "b",
    "temperature": "a",
    "kiln.2": "c",
    "kiln.": "ad",
    "kiln.*": "c",
    "reading": "abcd",
    "hot": "ac",
    "zone": "c",
    "gent": "a",
    "site": "",
    "kil*": "abcd",
    "*iln": "ad",
    "*ilns*": "b",
    "k*n": "ad",
    "main*dryer": "",
    '"main kiln"': "a",
    '"main kiln"*': "ad",
    '*"kiln dryer"': "d",
    '*"n kil"*': "ad",
    '"5*3"': "d",
    '"main*"': "",
    "NAME:kil*": "abd",
    'name:"main kiln"': "a",
    "id:a": "a",
    "description:kiln*": "c",
    "typeid:reading": "abcd",
    "tags:hot": "ac",
    "site:gent": "a",
    "site:*": "ab",
    '"line no":7': "a",
    "si*:g*": "ac",
    "id*:a": "d",
    "kiln dryer": "acd",
    "kiln OR dryer": "acd",
    "kiln AND dryer": "d",
    "kiln and dryer": "acd",
    "kiln NOT dryer": "abd",
    "kiln AND (NOT dryer)": "a",
    "kilns OR hot AND dryer": "bc",
    "(kilns OR hot) AND dryer": "c",
    "NOT hot AND dryer": "d",
    "ratio\\:1": "b",
    "5\\*3": "d",
}


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with closing(Hub(tmp_path_factory.mktemp("search") / "hub", "", {})) as hub:
        hub.start()
        for stream, (name, description, tags, metadata) in STREAMS.items():
            hub.api.create_stream(stream, Name=name, Description=description)
            hub.api.send("PUT", f"~/Streams/{stream}/Tags", tags, status=200)
            hub.api.send("PUT", f"~/Streams/{stream}/Metadata", metadata, status=200)
            hub.api.insert(stream, [{"Value": 1}])
        yield hub.api


@pytest.mark.parametrize("query", FINDS)
def test_a_query_finds_the_same_streams_on_every_route(api, query):
    expected = list(FINDS[query])
    assert api.stream_ids(query=query) == expected
    assert sorted(api.last(query=query)) == expected
    assert sorted(api.history(query=query)) == expected


@pytest.mark.parametrize(
    "query",
    [
        *("*k*n", "k*n*", "*k*n*", '"a"*"b"', '"open', "(kiln", "kiln)", "kiln AND", "NOT"),
        pytest.param("(" * 1000 + "a" + ")" * 1000, id="deep brackets"),
        pytest.param("NOT " * 5000 + "a", id="deep negation"),
    ],
)
def test_a_malformed_query_is_refused(api, query):
    api.refusal("GET", "~/Streams", params={"query": query}, status=400)


def test_results_can_be_ordered_by_name(api):
    assert api.stream_ids(orderby="name") == list("cbad")
    assert api.stream_ids(query="hot", orderby="Name desc") == list("ac")
