import csv
import gzip
import subprocess
import sys
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphroles import GraphRolesError, InputError, LimitError, read_files

CLEAN = {("1", "2"), ("2", "3"), ("3", "10")}


def pairs(graph):
    return set(zip(graph.ids[graph.sources], graph.ids[graph.indices], strict=True))


def weights(graph):
    ends = zip(graph.ids[graph.sources], graph.ids[graph.indices], strict=True)
    return dict(zip(ends, graph.weights, strict=True))


SAVED = {
    "commas": "source,target\n1,2\n2,3\n3,10\n",
    "semicolons": "Source;Target\n1;2\n2;3\n3;10",
    "tabs": "SOURCE\tTARGET\n1\t2\n2\t3\n3\t10\n",
    "bars": "src|dst\n1|2\n2|3\n3|10\n",
    "spaces": "from to\n1 2\n2 3\n3 10\n",
    "no header": "1,2\n2,3\n3,10\n",
    "no header, semicolons, decimal commas": "1;2;0,5\n2;3;1,5\n3;10;2,5\n",
    "no header, spaces, decimal commas": "1 2 0,5\n2 3 1,5\n3 10 2,5\n",
    "no header, lined up": "  1   2\n  2 \t 3 \n  3  10\n",
    "no header, title": "Who pays whom, in May\n\n1 2\n2 3\n3 10\n",
    "networkx": "1 2 {'a': 1, 'b': 2}\n2 3 {'a': 1, 'b': 2}\n3 10 {'a': 1, 'b': 2}\n",
    "unknown header": "payer,payee\n1,2\n2,3\n3,10\n",
    "likely header": "node1,node2,since\n1,2,x\n2,3,y\n3,10,z\n",
    "columns in another order": "id,Target Id,Source Id\n7,2,1\n8,3,2\n9,10,3\n",
    "data frame index": ",source,target\n0,1,2\n1,2,3\n2,3,10\n",
    "R": '"from" "to"\n"1" "2"\n"2" "3"\n"3" "10"\n',
    "SNAP": "# A graph, directed\n# Nodes: 4 Edges: 3\n# FromNodeId\tToNodeId\n1\t2\n2\t3\n3\t10\n",
    "KONECT": "% asym unweighted\n% 3 4 4\n1 2\n2 3\n3 10\n",
    "header in a comment": "# n,source,target\n7,1,2\n8,2,3\n9,3,10\n",
    "comments between rows": "source,target\n1,2\n# one, two, three\n2,3\n#note\n3,10\n",
    "title": 'Payments, "May" and June\n\nsource,target\n1,2\n2,3\n3,10\n',
    "padded title and blank rows": "Payments,\n,\nsource,target\n1,2\n,\n\n2,3\n  \n3,10\n\n",
    "byte-order mark and Windows": "\ufeffsource,target\r\n1,2\r\n2,3\r\n3,10\r\n",
    "mixed line ends": "source,target\r\n1,2\n2,3\r3,10\n",
    "Excel's hint": "sep=;\nsource;target\n1;2\n2;3\n3;10\n",
    "spaces around cells": 'source , target\n1, 2\n"2",    "3"\n3,\t10\n',
    "trailing commas": "source,target,\n1,2,\n2,3,\n3,10,,\n",
    "joined files": "source,target\n1,2\nsource,target\n2,3\n3,10\n",
    "line break in a value": 'source,target,note\n1,2,"a\n5,6,b"\n2,3,\n3,10,c\n',
    "Gephi": "Source,Target,Type,Id,Label,Weight\n1,2,Directed,0,a,1\n2,3,Directed,1,b,1\n"
    "3,10,Directed,2,c,5\n",
    "neo4j-admin": ":START_ID(P),since:int,:END_ID(P),:TYPE\n1,1,2,A\n2,1,3,A\n3,1,10,A\n",
    "Gremlin": "~id,~from,~to,~label\n7,1,2,a\n8,2,3,a\n9,3,10,a\n",
}


@pytest.mark.parametrize("form", SAVED)
def test_files_as_people_save_them(save, form):
    graph = read_files(save(SAVED[form]), directed=True)
    assert pairs(graph) == CLEAN
    assert graph.ids.tolist() == ["1", "10", "2", "3"]
    assert graph.weights is None and graph.types is None


REFUSED = {
    "source,target\n1,2\n\n2,3,4\n": "line 4: it has more cells",
    "source,target\n" + "1,2\n" * 2000 + "1,2,3,4,5,6\n": "line 2002: it has more cells",
    '# title\nsource,target,note\n1,2,"a\nb"\n2\n': "line 5: 'target' is empty",
    ",2\n2,3\n3,4\n": "line 1: 'source' is empty",
    "1 2\n2 3 4 5\n3 4\n": "line 2: it has more cells",
    "1,2,3\n2,3,4\n3,4\n": "line 3: it has fewer cells",
    "a,b\nb,c\nb,c,d\nc,e,f\n": "line 1: it looks like data",
    'source,target,note\n1,2,ok\n2,3,"open\n3,4,lost\n': "line 3: a quote opens",
    'title\nsource,target,note\n1,2,"a" b\n': "line 3: its quotes don't pair up",
    'source,target\n1,"2\n2,3"\n': "line 2: the id .* runs over several lines",
    "payer,payee\nann,bob\nbob,cy\n": "line 1: 'payer', 'payee' could be a header or data",
    "when,payer,payee\n1,2,3\n": "Can't tell source and target.*--source-column",
    "a,b,from,to\n1,2,2020-01-01,2021-01-01\n": "hold dates",
    "source,target\n1,2\n#2,3\n": "line 3: '#2' could be an id or a comment",
    "source,target,x,x\n1,2,3,4\n": "several columns named 'x'",
    "%%MatrixMarket matrix coordinate real general\n3 3 2\n1 2 1\n2 3 1\n": "Matrix Market",
    '<?xml version="1.0"?>\n<graphml>\n<node id="1"/>\n': "GraphML.*read_graphml",
    "graph [\n  node [\n    id 0\n": "but GML",
    "*Vertices 2\n*Edges\n1 2\n": "Pajek",
    "0 1 1 0\n1 0 0 0\n1 0 0 1\n0 0 1 0\n": "could be an adjacency matrix",
    "1\n2\n": "An edge needs a source and a target",
    "source,target\n": "no rows",
    "": "no rows",
    "source,target\nZoë,b\n".encode("cp1252"): "isn't UTF-8",
    "source,target\na,b\n".encode("utf-16"): "isn't UTF-8",
}


@pytest.mark.parametrize("content", REFUSED, ids=REFUSED.values())
def test_what_is_unclear_is_refused_with_its_line(save, content):
    with pytest.raises(InputError, match=REFUSED[content]) as caught:
        read_files(save(content))
    assert "\n" not in str(caught.value)


def test_a_first_row_is_data_if_its_ids_come_again(save):
    graph = read_files(save("node1,node2\nnode2,node3\n"), directed=True)
    assert pairs(graph) == {("node1", "node2"), ("node2", "node3")}


def test_named_columns(save):
    path = save("Report\nwhen;Payer;Payee\nx;ann;bob\n")
    graph = read_files(path, source_column="payer", target_column="Payee", directed=True)
    assert pairs(graph) == {("ann", "bob")}
    with pytest.raises(InputError, match=r"no column 'payor'.*Did you mean 'Payer'"):
        read_files(path, source_column="payor", target_column="Payee")
    with pytest.raises(GraphRolesError, match="together"):
        read_files(path, source_column="payer")


def test_ids_stay_as_typed(save):
    ids = ["007", "7", "7.0", "NA", "null", "1e5", "9007199254740993", "'a'", "C#", "#tag", "true"]
    graph = read_files(save("source,target\n" + "".join(f"hub,{each}\n" for each in ids)))
    assert graph.ids.tolist() == sorted([*ids, "hub"])


@given(
    st.lists(st.tuples(*[st.text("ab7 ,;|'\"\\é%", min_size=1, max_size=4)] * 2), min_size=1),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_the_csv_module_writes_is_read_back(tmp_path_factory, rows, delimiter, quoting):
    rows = [(f"x{source}y", f"{target.strip()}z") for source, target in rows]
    path = tmp_path_factory.mktemp("any") / "edges.txt"
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, delimiter=delimiter, quoting=quoting)
        writer.writerows([("source", "target"), *rows])
    assert pairs(read_files(path, directed=True)) == set(rows)


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
@pytest.mark.parametrize("name", ["e*", "e[1]", "e?", "it's", "a=b"])
def test_a_name_is_only_a_name(tmp_path, name, suffix):
    for stem, target in ("e1", "other"), (name, "b"):
        if suffix == ".csv":
            (tmp_path / f"{stem}.csv").write_text(f"source,target\na,{target}\n")
        else:
            table = pa.table({"source": ["a"], "target": [target]})
            pq.write_table(table, tmp_path / f"{stem}.parquet")
    assert read_files(tmp_path / f"{name}{suffix}").ids.tolist() == ["a", "b"]


def test_gzip_whole_and_cut_short(save):
    packed = gzip.compress(SAVED["tabs"].encode())
    assert pairs(read_files(save(packed, "edges.tsv.gz"), directed=True)) == CLEAN
    with pytest.raises(InputError, match="Can't read"):
        read_files(save(packed[:-9], "cut.tsv.gz"))


@pytest.mark.parametrize("name", ["absent.csv", "absent.parquet"])
def test_a_missing_file(tmp_path, name):
    with pytest.raises(InputError, match="No such file"):
        read_files(tmp_path / name)


def test_parquet_keeps_its_types(tmp_path):
    big = 2**63 - 1
    edges = {"w": [0.5, None], "source": [1, big], "target": [big, 2]}
    nodes = {
        "id": [big, 2, 1],
        "born": [date(2020, 1, 2), None, None],
        "place": pa.array([[1, 0], [0, 1], [1, 0]], pa.list_(pa.float32(), 2)),
    }
    pq.write_table(pa.table(edges), tmp_path / "e.parquet")
    pq.write_table(pa.table(nodes), tmp_path / "n.parquet")
    files = tmp_path / "e.parquet", tmp_path / "n.parquet"
    graph = read_files(*files, weight="w", directed=True, properties=["born"], attributes=["place"])
    assert graph.ids.tolist() == [str(big), "2", "1"]
    assert weights(graph) == {("1", str(big)): 0.5, (str(big), "2"): 1}
    assert graph.properties["born"].tolist() == [date(2020, 1, 2), None, None]
    first, second, third = graph.attributes[0].matrix
    assert np.array_equal(first, third) and not np.array_equal(first, second)


@pytest.mark.parametrize(
    "content",
    [
        "source,target,Weight\na,b,0.5\nb,c,2\n",
        "source;target;weight\na;b;0,5\nb;c;2\n",
        "a b .5\nb c 2",
    ],
)
def test_weights(save, content):
    graph = read_files(save(content), weight="weight", directed=True)
    assert weights(graph) == {("a", "b"): 0.5, ("b", "c"): 2}


def test_missing_weights_are_counted(save):
    graph = read_files(save("source,target,w\na,b,\nb,c,NA\nc,d,3\n"), weight="w", directed=True)
    assert sorted(graph.weights) == [1, 1, 3]
    assert list(graph.dropped.values()) == [2]


@pytest.mark.parametrize("value", ["inf", "heavy", "1,234", "1.234"])
def test_bad_weights(save, value):
    with pytest.raises(InputError, match=f"line 3: .*{value}"):
        read_files(save(f"source;target;w\na;b;5\nb;c;{value}\n"), weight="w")


def test_types_and_labels_select(save):
    edges = save("source,target,type\na,b,PAID\na,s,OWNS\nb,c,PAID\nc,a,KNOWS\n")
    nodes = save("name:ID,:LABEL\nc,Person\ns,Shop\nb,Rich;Person\na,Person\nz,\n", "nodes.csv")
    whole = read_files(edges, nodes, directed=True)
    assert whole.ids.tolist() == ["c", "s", "b", "a", "z"]
    carried = [whole.label_sets[code] for code in whole.labels]
    assert carried == [("Person",), ("Shop",), ("Person", "Rich"), ("Person",), ()]
    assert [whole.type_names[code] for code in whole.types] == ["KNOWS", "PAID", "OWNS", "PAID"]

    counts = []
    chosen = {"labels": ["Person"], "types": ["PAID", "OWNS"], "directed": True}
    part = read_files(edges, nodes, **chosen, admit=lambda *both: counts.append(both))
    assert pairs(part) == {("a", "b"), ("b", "c")}
    assert part.has_label("Rich").tolist() == [False, True, False]
    assert counts == [(3, 2)]
    with pytest.raises(InputError, match="Did you mean 'PAID'"):
        read_files(edges, nodes, types=["paid"])
    with pytest.raises(InputError, match="Did you mean 'Shop'"):
        read_files(edges, nodes, labels=["Shops"])


def test_gephis_type_is_a_direction(save):
    graph = read_files(save("Source,Target,Type\na,b,Directed\nb,c,Undirected\n"), directed=True)
    assert pairs(graph) == {("a", "b"), ("b", "c"), ("c", "b")}
    assert graph.type_names == ()


def test_a_column_named_label_is_a_property_unless_asked_for(save):
    files = save("source,target\na,b\n"), save("id,label\nb,bot\na,user\nc,\n", "nodes.csv")
    graph = read_files(*files, properties=["label"])
    assert graph.labels is None and graph.property_names == ("label",)
    assert graph.properties["label"].tolist() == ["bot", "user", None]
    assert read_files(*files, label_column="label").has_label("bot").tolist() == [1, 0, 0]


@pytest.mark.parametrize(
    "content",
    ["2\n1\n3\n", "account\n2\n1\n3\n", "3,x\n2,y\n1,z\n", "Nodes\n\nname;Id\nx;2\ny;1\nz;3"],
)
def test_node_files(save, content):
    graph = read_files(save("1,2\n"), save(content, "nodes.csv"))
    assert sorted(graph.ids) == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id\na\nb\n\na\n", "nodes.csv, line 5: the id 'a' is there already"),
        ("id\na\nc\n", "edges.csv, line 2: 'b' isn't in the column 'id'"),
        ("z\na\nb\n", "could be a header or data"),
        ("id,x\na,1\nb,2\nTotal,3\n", "line 4: 'Total' looks like a row of totals"),
    ],
)
def test_bad_node_files(save, content, message):
    with pytest.raises(InputError, match=message):
        read_files(save("source,target\na,b\n"), save(content, "nodes.csv"))


@pytest.mark.parametrize(
    ("header", "cells", "values"),
    [
        ("x", ["1", "NA"], [1, None]),
        ("x", ["1", "2.5e1"], [1.0, 25.0]),
        ("x", ["TRUE", "false"], [True, False]),
        ("x", ["01234", "56789"], ["01234", "56789"]),
        ("x", ["1", "99999999999999999999"], ["1", "99999999999999999999"]),
        ("x", ["NA", "DE"], ["NA", "DE"]),
        ("x", ["[1, 2.5]", ""], [[1.0, 2.5], None]),
        ("x", ["['a', 'b c']", "[]"], [["a", "b c"], []]),
        ("x:string", ["1", "2"], ["1", "2"]),
        ("x:Double", ["1", "2"], [1.0, 2.0]),
        ("x:int[]", ["1;2", "3"], [[1, 2], [3]]),
        ("x:date", ["2020-01-02", ""], [date(2020, 1, 2), None]),
    ],
)
def test_values_get_the_type_that_loses_nothing(save, header, cells, values):
    nodes = save(f'id,{header}\na,"{cells[0]}"\nb,"{cells[1]}"\n', "nodes.csv")
    found = read_files(save("source,target\na,b\n"), nodes, properties=["x"]).properties["x"]
    assert repr(found.tolist()) == repr(values)


@pytest.mark.parametrize(("header", "odd"), [("x", "12 kg"), ("x:int", "2.5")])
def test_a_stray_value_among_numbers(save, header, odd):
    nodes = save(f"id,{header}\na,1\nb,{odd}\nc,3\n", "nodes.csv")
    with pytest.raises(InputError, match=f"line 3: .*'{odd}'"):
        read_files(save("source,target\na,b\n"), nodes, attributes=["x"])


def test_attributes_follow_the_node_order(save):
    nodes = save("id,age,bio\nc,30,red fox\na,,red fox\nb,10,blue whale\nd,20,blue whale", "n.csv")
    graph = read_files(save("source,target\na,b\n"), nodes, attributes=["age"], text=["bio"])
    by_name = {attribute.name: attribute for attribute in graph.attributes}
    age = by_name["age"].matrix[:, 0]
    assert age[0] > age[3] > age[2] and by_name["age"].missing == 1
    alike = (by_name["bio"].matrix @ by_name["bio"].matrix.T).toarray()
    assert alike[0, 1] > 0.9 and alike[0, 2] == 0


def test_reading_imports_no_table_library(save):
    code = "import sys, graphroles; graphroles.read_files(sys.argv[1]); print(*sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", code, save("1 2\n")], text=True)
    assert not {"pandas", "pyarrow", "numba", "sklearn"} & set(output.split())


def test_air_routes(data):
    files = [data / f"air-routes/air-routes-latest-{part}.csv" for part in ("edges", "nodes")]
    graph = read_files(*files, directed=True, properties=["code", "runways"])
    assert (graph.node_count, graph.edge_count) == (3749, 57645)
    assert graph.has_label("airport").sum() == 3504
    assert dict(zip(graph.type_names, np.bincount(graph.types), strict=True)) == {
        "contains": 7008,
        "route": 50637,
    }
    assert (graph.properties["code"][1], graph.properties["runways"][1]) == ("ATL", 5)


def test_nodes_need_no_edges_and_one_name_needs_no_list(save):
    files = save("source,target,type\n"), save("id,:LABEL\nb,Shop\na,Bank\n", "nodes.csv")
    graph = read_files(*files, labels="Shop")
    assert (graph.ids.tolist(), graph.edge_count) == (["b"], 0)


def test_a_column_of_too_many_types(save):
    with pytest.raises(LimitError, match="10,001 types"):
        read_files(save("source,target,type\n" + "".join(f"a,b,t{n}\n" for n in range(10_001))))


@pytest.mark.parametrize("name", ["edges.csv", "edges.csv.gz", "edges.parquet"])
@given(st.binary(max_size=12) | st.text('ab1,; \t\n"#\0', max_size=25).map(str.encode))
def test_any_bytes_give_a_graph_or_one_clear_line(tmp_path_factory, name, content):
    (path := tmp_path_factory.mktemp("any") / name).write_bytes(content)
    try:
        assert all(each.encode() in content for each in read_files(path).ids if '"' not in each)
    except InputError as error:
        assert "\n" not in str(error)


def test_a_range_of_columns_is_one_attribute(save):
    words = np.random.default_rng(0).integers(2, size=(3, 30))
    rows = (f"{node}\t" + "\t".join(map(str, words[node - 1])) + "\tTheory\n" for node in (1, 2, 3))
    files = save("1\t2\n2\t3\n"), save("".join(rows), "cora.content")
    graph = read_files(*files, attributes="column2..column31", properties="column32")
    assert graph.attributes[0].matrix.tolist() == words.tolist()
    assert graph.properties["column32"].tolist() == ["Theory"] * 3
    with pytest.raises(InputError, match="line 1: 'Theory' between 'column2' and 'column32'"):
        read_files(*files, attributes="column2..column32")
    with pytest.raises(InputError, match="run from 'id' and 'column2' to 'column32'"):
        read_files(*files, properties="label")
