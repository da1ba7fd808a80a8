"""The forms that users bring, and the account of how each was understood."""

import bz2
import gzip
import lzma
import subprocess
import sys
from datetime import UTC, datetime

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphroles import GraphRolesError, InputError, read_files, read_frames
from graphroles.files.id_list import read_id_list


def edges(graph):
    """Each relationship, with its type and weight where the graph has those."""
    links = graph.relationships
    columns = [graph.ids[links.sources].tolist(), graph.ids[links.targets].tolist()]
    columns += [] if links.types is None else [[graph.type_names[x] for x in links.types]]
    columns += [] if links.weights is None else [links.weights.tolist()]
    return sorted(zip(*columns, strict=True))


def read(*files, **options):
    return read_files(*files, directed=True, **options)


def labels(graph):
    return {
        name: graph.label_sets[code] for name, code in zip(graph.ids, graph.labels, strict=True)
    }


def test_what_networkx_writes_by_default(tmp_path):
    graph = nx.DiGraph([("eve", "max"), ("max", "ida"), ("ida", "eve")])
    graph.edges["eve", "max"].update(weight=np.float64(2.5), note="a, 'weight': b", type="PAID")
    graph.edges["max", "ida"].update(tags=[1, 2], weight=4, type="OWES")
    nx.write_edgelist(graph, tmp_path / "g.edgelist")
    assert edges(read(tmp_path / "g.edgelist", weight="weight")) == [
        ("eve", "max", "PAID", 2.5),
        ("ida", "eve", "LINKS_TO", 1),
        ("max", "ida", "OWES", 4),
    ]
    nx.write_edgelist(nx.path_graph(3), tmp_path / "g.edgelist")
    assert edges(read(tmp_path / "g.edgelist")) == [("0", "1"), ("1", "2")]


@pytest.mark.parametrize(
    "content",
    [
        "rome\tin\titaly\nmilan\tin\titaly\nrome\tnear\tmilan\n",
        "rome,in,italy\nmilan,near,alps\nturin,in,piedmont\n",
        "part\tof\twhole\nof\tis\tword\nwhole\tis\tpart\n",
        "101 _in 7\n102 _in 7\n101 _near 102\n",
    ],
)
def test_triples_need_their_columns_named(save, content):
    with pytest.raises(InputError, match="--source-column 1 --type-column 2 --target-column 3"):
        read(save(content))
    graph = read(save(content), source_column=1, type_column=2, target_column=3, header=False)
    assert len(edges(graph)) == 3 and len(graph.type_names) == 2


def test_a_relation_that_is_not_taken_as_the_type_gets_a_note(save):
    graph = read(save("head,relation,tail\nrome,in,italy\n"))
    assert edges(graph) == [("rome", "italy")] and "--type-column relation" in graph.notes[0]


@pytest.mark.parametrize("nodes", ["zoe,31\neve,5\nmax,7\n", "zoe,Rome\neve,Rome\nmax,Oslo\n"])
def test_a_first_node_without_edges_is_not_taken_for_a_header(save, nodes):
    files = save("eve,max\nmax,eve\n"), save(nodes, "nodes.csv")
    with pytest.raises(InputError, match="line 1: 'zoe' could be a header or data"):
        read(*files)
    assert read(*files, header=False).ids.tolist() == ["zoe", "eve", "max"]


def test_a_third_column_of_few_words_makes_no_triples(save):
    graph = read(save("u1,tea,likes\nu2,jam,likes\nu1,rye,hates\n"), type_column=3)
    assert edges(graph) == [("u1", "rye", "hates"), ("u1", "tea", "likes"), ("u2", "jam", "likes")]


def test_ids_that_pandas_turned_into_floats(save):
    frame = pd.DataFrame({"source": [5, 6], "target": [6.0, 7.0]})
    for graph in read(save(frame.to_csv(index=False))), read_frames(frame, directed=True):
        assert edges(graph) == [("5", "6"), ("6", "7")] and "read as 2" in graph.notes[-1]
    assert read(save("source,target\n007,7\n7,7.0\n")).node_count == 3


RATINGS = "userId,bookId,stars\n1,1,5\n1,2,3\n2,1,4\n"
SPACES = {"source_label": "User", "target_label": "Book"}
NAMED = {"source_column": "userId", "target_column": "bookId"}
APART = [("User:1", "Book:1"), ("User:1", "Book:2"), ("User:2", "Book:1")]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (RATINGS, SPACES | NAMED),
        (":START_ID(User),:END_ID(Book)\n1,1\n1,2\n2,1\n", {}),
        ("% bip unweighted\n% 3 2 2\n1 1\n1 2\n2 1\n", SPACES),
    ],
)
def test_two_id_spaces(save, content, options):
    graph = read(save(content), **options)
    assert edges(graph) == APART and labels(graph)["Book:2"] == ("Book",)


def test_konect_declares_two_id_spaces(save):
    graph = read(save("% bip unweighted\n1 1\n1 2\n"))
    assert edges(graph) == [("Left:1", "Right:1"), ("Left:1", "Right:2")]


def test_id_spaces_that_share_no_id_leave_the_ids_alone(save):
    graph = read(save("source,target\n1,x\n2,x\n"), **SPACES)
    assert labels(graph) == {"1": ("User",), "2": ("User",), "x": ("Book",)}


def test_id_spaces_with_node_files(save):
    users, books = (
        save("id:ID(User),age\n1,30\n2,40\n", "u.csv"),
        save("id:ID(Book)\n1\n2\n", "b.csv"),
    )
    both = save("id,:LABEL,age\n1,User,30\n2,User,40\n1,Book,\n2,Book,\n", "n.csv")
    for nodes in [users, books], both:
        graph = read(save(RATINGS), nodes, properties="age", **SPACES, **NAMED)
        assert edges(graph) == APART and graph.properties["age"].tolist() == [30, 40, None, None]
        assert graph.has_label("User").tolist() == [True, True, False, False]
    with pytest.raises(InputError, match="which rows are User and which Book"):
        read(save(RATINGS), save("id\n1\n2\n", "n.csv"), **SPACES, **NAMED)


def test_ends_that_may_be_numbered_apart_get_a_note(save):
    assert "--source-label" in read(save(RATINGS), **NAMED).notes[-1]


APOC = """"_id","_labels","name","since","_start","_end","_type","since"
"7",":User","eve","2001",,,,
"8",":Admin:User","max","",,,,
"9",":Team","","",,,,
,,,,"7","8","KNOWS","2019"
,,,,"8","9","LEADS","2020"
"""


def test_apocs_export(save):
    for files in [save(APOC)], [save(APOC)] * 2:
        graph = read(*files, weight="since", properties="since")
        assert edges(graph) == [("7", "8", "KNOWS", 2019), ("8", "9", "LEADS", 2020)]
        assert labels(graph) == {"7": ("User",), "8": ("Admin", "User"), "9": ("Team",)}
        assert graph.properties["since"].tolist() == [2001, None, None]


@pytest.mark.parametrize(
    "options",
    [{}, {"source_column": 1, "target_column": 2}, dict.fromkeys(NAMED, "Forum.id")],
    ids=str,
)
def test_ends_with_one_name(save, options):
    graph = read(save("Forum.id|Forum.id|when\n4|5|2020-01-01\n5|6|2020-01-02\n"), **options)
    assert edges(graph) == [("4", "5"), ("5", "6")]
    assert "column 1 to column 2" in graph.notes[0]


def test_the_notes_say_how_a_file_was_understood(save):
    path = save("boss,deputy\nn1,n7\nn7,n8\n")
    assert read(path).notes == (
        f"In {path}: line 1 is the header (else say --no-header); commas separate cells; "
        "edges lead from 'boss' to 'deputy'.",
    )
    assert ("boss", "deputy") in edges(read(path, header=False))
    titled = read(save("Payments\n\nfrom;to\na;b\n")).notes[0]
    assert "line 3 is the header, and the lines above it were skipped; semicolons" in titled


def test_options_settle_what_a_file_leaves_open(save):
    path = save("payer:payee\nann lee:bob\n")
    assert edges(read(path, delimiter=":", header=True)) == [("ann lee", "bob")]
    assert len(edges(read(save("from,to\nto,be\n"), header=False))) == 2
    with pytest.raises(InputError, match="--header or --no-header"):
        read(save("payer:payee\nann:bob\n"), delimiter=":")


@pytest.mark.parametrize(
    ("cells", "options", "weights"),
    [
        (["1,200.75", "3"], {}, [1200.75, 3]),
        (["1.200,75", "0,5"], {}, [1200.75, 0.5]),
        (["1 200,75", "12\u202f000"], {}, [1200.75, 12_000]),
        (["1'200.75", "1,000,000"], {}, [1200.75, 1e6]),
        (["1,23,456.50", "1,000"], {}, [123_456.5, 1000]),
        (["1.000.000", "1.500"], {}, [1e6, 1500]),
        (["$1,200.75", "$3.00"], {}, [1200.75, 3]),
        (["1.200,75 €", "3,00\u00a0€"], {}, [1200.75, 3]),
        (["1,200", "3"], {"decimal": "."}, [1200, 3]),
        (["1,200", "3"], {"decimal": ","}, [1.2, 3]),
        (["1.200", "3"], {"decimal": ","}, [1200, 3]),
        (["1.200", "3"], {}, [1.2, 3]),
    ],
    ids=str,
)
def test_amounts_as_people_write_them(save, cells, options, weights):
    path = save(f'source,target,amount\na,b,"{cells[0]}"\nb,c,"{cells[1]}"\n')
    assert [row[2] for row in edges(read(path, weight="amount", **options))] == weights


def test_an_accountants_minus(save):
    path = save("source;target;amount\na;b;(1,200.50)\nb;c;\u22122\nc;d;3-\nd;e;4\n")
    found = [row[2:] for row in edges(read(path, weight="amount"))]
    assert found == [("negative", 1200.5), ("negative", 2), ("negative", 3), ("", 4)]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1,200", "3"], "line 2: '1,200'.*--decimal"),
        (["1,5", "2,5", "1.5"], "line 4: '1.5'"),
        (["$1", "€2"], "line 2: '\\$1'"),
        (["1,200.75", "12,34.5"], "line 3"),
    ],
)
def test_amounts_that_can_be_read_in_two_ways(save, cells, message):
    path = save("source,target,amount\n" + "".join(f'a,b,"{cell}"\n' for cell in cells))
    with pytest.raises(InputError, match=message):
        read(path, weight="amount")


def test_an_untidy_node_file(save):
    nodes = (
        'id,owed,peers,ip\nx,"2 400,50","31,32",10.200.100.250\ny,"8,75","5,60",\n#z,,,\n#note\n'
    )
    files = save("source,target\nx,y\n"), save(nodes, "nodes.csv")
    graph = read(*files, properties=["owed", "peers", "ip"], attributes="owed")
    assert graph.ids.tolist() == ["x", "y", "#z"] and graph.dropped == {"comment lines": 1}
    assert graph.attributes[0].columns == ("owed",)
    assert {name: values.tolist() for name, values in graph.properties.items()} == {
        "owed": [2400.5, 8.75, None],
        "peers": ["31,32", "5,60", None],
        "ip": ["10.200.100.250", None, None],
    }


def test_a_category_is_one_whatever_its_case_or_unicode_form(save):
    nodes = save("id,city\na,ZÜRICH\nb,Zürich\nc,Zu\u0308rich\nd,Bern\ne,Zürich\n", "nodes.csv")
    (city,) = read(save("source,target\na,b\n"), nodes, attributes="city").attributes
    assert city.columns == ("city = Bern", "city = Zürich")
    assert city.matrix.toarray()[:, 1].tolist() == [1, 1, 1, 0, 1]


def test_types_that_differ_only_in_case_get_a_note(save):
    graph = read(save("source,target,type\na,b,PAID\nb,c,Paid\n"))
    assert "'PAID' and 'Paid' differ only in case" in graph.notes[-1]


@pytest.mark.parametrize("twin", ["Zoë\u00a0Lee", "Zoe\u0308 Lee", "Zoë Lee\u200b"])
def test_ids_that_look_alike_get_a_note(save, twin):
    graph = read(save(f"source,target\nZoë Lee,b\n{twin},b\n"))
    assert graph.node_count == 3 and "look alike, but are two nodes" in graph.notes[-1]


def test_several_files_in_several_forms(save, tmp_path):
    pd.DataFrame({"src": [3], "dst": [4], "AMOUNT": [7.5]}).to_parquet(tmp_path / "c.parquet")
    files = [
        save("source,target,amount,type\n1,2,5,PAID\n", "a.csv"),
        save(gzip.compress(b"Amount;To;From\n6;3;2\n"), "b.csv.gz"),
        tmp_path / "c.parquet",
    ]
    expected = [("1", "2", "PAID", 5), ("2", "3", "LINKS_TO", 6), ("3", "4", "LINKS_TO", 7.5)]
    assert edges(read(files, weight="amount")) == expected
    with pytest.raises(InputError, match=r"d\.csv, line 3: 'much'"):
        read([*files, save("source,target,amount\n1,2,3\n1,2,much\n", "d.csv")], weight="amount")
    with pytest.raises(InputError, match="given twice"):
        read([files[0], tmp_path / "." / "a.csv"])


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_folder_by_day(save, tmp_path, suffix):
    days = [
        pd.DataFrame({"source": ["a"], "target": ["b"], "amount": [2]}),
        pd.DataFrame({"source": ["b"], "target": ["c"], "amount": [0.4], "type": ["PAID"]}),
    ]
    for day, frame in enumerate(days, 1):
        getattr(frame, f"to_{suffix}")(save("", f"in/day={day}/part.{suffix}"), index=False)
    save("", "in/_SUCCESS"), save("About these", "in/README.md")
    graph = read(tmp_path / "in", weight="amount", time="day")
    assert edges(graph) == [("a", "b", "LINKS_TO", 2), ("b", "c", "PAID", 0.4)]
    assert graph.relationships.times.tolist() == [1, 2] and "README.md" in graph.notes[-1]


def test_options_in_neo4j_admins_headers_are_honoured(save):
    at = '"at:datetime{timezone:Europe/Paris}"'
    links = f":START_ID,:END_ID,{at}\na,b,2024-07-01T12:00\nb,a,2024-07-01T12:00Z\n"
    nodes = "id:ID{label:Person},:LABEL,:LABEL\na,Rich,Old\nb,,\n"
    graph = read(save(links), save(nodes, "nodes.csv"), time="at")
    assert labels(graph) == {"a": ("Old", "Person", "Rich"), "b": ("Person",)}
    hours = [datetime.fromtimestamp(at, UTC).hour for at in graph.relationships.times]
    assert hours == [10, 12]


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("id:ID{id-type:long},x", "id-type.*Ids are always text"),
        ('id,"x:vector{coordinateType:float,dimensions:1}"', r"x:float\[\]"),
        ("id,x:point{crs:WGS-84}", "option crs"),
        ("region:ID,id:ID", "composite id"),
    ],
)
def test_other_options_in_headers_are_refused(save, header, message):
    with pytest.raises(InputError, match=message):
        read(save("source,target\n1,2\n"), save(f"{header}\n1,1\n2,2\n", "nodes.csv"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("e.csv", ":START_ID,:START_ID,:END_ID,:END_ID\nx,1,y,1\n", "composite id"),
        ("e.csv", "eve,max\nida,tom,2\ntom,kim,3\nkim,ida,1\n", "line 1: it looks like data"),
        ("e.csv", "source,target\n4.00012E+15,7\n", "rounded by a spreadsheet"),
        ("e.xlsx", b"PK\x03\x04\xff", "a spreadsheet.*read_excel"),
        ("e.zip", b"PK\x03\x04\xff", "an archive"),
        ("e.txt", '{"source": 1, "target": 2}\n{"source": 2, "target": 3}\n', "JSON"),
        ("e.json", '[\n  {\n    "source": 1', "JSON"),
        ("e.txt", "#run.py\n# GMT Mon Jan  4 2027\n# \n1 2 3\n2 3 4\n", "read_adjlist"),
        ("e.txt", "1 2 3\n2 3 4\n3 4\n4\n5 1 2\n6 1 2\n", "read_adjlist"),
        ("e.gv", "digraph G {\n a -> b;\n}", "DOT"),
    ],
)
def test_other_forms_are_refused_for_their_true_cause(save, name, content, message):
    with pytest.raises(InputError, match=message):
        read(save(content, name))


@pytest.mark.parametrize(("suffix", "packer"), [("bz2", bz2), ("xz", lzma)])
def test_other_packers(save, suffix, packer):
    assert edges(read(save(packer.compress(b"1 2\n"), f"e.txt.{suffix}"))) == [("1", "2")]
    with pytest.raises(InputError, match="Can't read"):
        read(save(b"1 2\n" * 9, f"e.txt.{suffix}"))


@pytest.mark.parametrize("options", [{"delimiter": ";;"}, {"decimal": "x"}, {"source_label": "A"}])
def test_options_that_wont_do(save, options):
    with pytest.raises(GraphRolesError, match="--" + next(iter(options)).replace("_", "-")):
        read(save("1 2\n"), **options)


@pytest.mark.parametrize(
    "content",
    [
        "A17\n007\nA17\n",
        "account\nA17\n\n007",
        "\ufeffCases;\r\nnote;Id\r\nx;A17\r\ny;007\r\n",
        "A17,confirmed\n007,confirmed\nA17,again\n",
    ],
)
def test_a_list_of_ids(save, content):
    assert read_id_list(save(content)) == ["A17", "007"]


def test_the_graphs_ids_tell_whether_a_list_has_a_header(save):
    known = {"ann lee", "bob"}
    for content in "ann lee\nbob\n", "who\nann lee\nbob\n":
        assert read_id_list(save(content), known) == ["ann lee", "bob"]


COST = """
import resource, sys, graphroles
try:
    graphroles.read_files(sys.argv[1])
except graphroles.GraphRolesError as error:
    used = resource.getrusage(resource.RUSAGE_SELF)
    peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
    print(int(peak.split()[1]) // 1024, round(used.ru_utime), error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
@pytest.mark.parametrize(
    ("beginning", "repeated", "times", "message"),
    [
        ("source,target\n1,2\n", "x," * 20_000, 1, "more cells"),
        ("source,target,", "x," * 20_000, 1, "the limit is 10,000"),
        ("source,target\n1,", "x" * 2**20, 300, "longer than 8 MB"),
        ("source,target\n" + "1,2\n" * 10**5, "x" * 2**20, 300, "longer than 8 MB"),
    ],
    ids=["wide row", "wide header", "long line", "late long line"],
)
def test_input_past_the_limits_is_refused_cheaply(save, beginning, repeated, times, message):
    packed = gzip.compress(beginning.encode()) + gzip.compress(repeated.encode()) * times
    command = [sys.executable, "-c", COST, save(packed, "edges.csv.gz")]
    megabytes, seconds, said = subprocess.check_output(command, text=True).split(maxsplit=2)
    assert message in said and int(megabytes) < 300 and int(seconds) < 5


EDGE = st.tuples(
    *(st.sampled_from(each) for each in ["abcx", "abcx", "PQ", ["0", "2", "-3"], "159"])
)


@settings(max_examples=25)
@given(st.lists(EDGE | st.sampled_from(["# a remark", "source,target,type,w,at"]), max_size=12))
def test_every_row_is_used_or_counted(tmp_path_factory, rows):
    lines = ["a,b,P,1,5", *(row if isinstance(row, str) else ",".join(row) for row in rows)]
    folder = tmp_path_factory.mktemp("rows")
    (folder / "e.csv").write_text("\n".join(["source,target,type,w,at", *lines]))
    (folder / "n.csv").write_text("id,:LABEL\na,In\nb,In\nc,In\nx,Out\n")
    chosen = {"labels": "In", "types": "P", "weight": "w", "time": "at", "since": 2}
    graph = read(folder / "e.csv", folder / "n.csv", **chosen)
    assert graph.node_count + graph.edge_count + sum(graph.dropped.values()) == 4 + len(lines)
