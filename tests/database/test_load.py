import json
from datetime import UTC, date, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from neo4j import Transaction
from neo4j.exceptions import IncompleteCommit

from graphroles import DatabaseError, GraphRolesError, load_files, read_files, read_neo4j
from graphroles.database import load

NODES = """id,:LABEL,age,score,zip,tags:string[],born:date,vip
007,Person;Rich,31,0.5,01234,a;b,1990-01-02,true
7,Person,,2,56789,,,false
NA,Odd `shop`\\u0060,,,,,,
alone,,,,,,,
"""
EDGES = """source,target,type,amount,at:datetime
007,7,PAID,5,2024-01-02T03:04:05Z
007,7,PAID,5,2024-01-02T03:04:05Z
007,7,PAID,,
7,7,PAID,1,
7,NA,has `a`,,
NA,007,,,
"""


@pytest.fixture
def save(tmp_path):
    def write(name, content):
        (tmp_path / name).write_text(content)
        return tmp_path / name

    return write


def contents(db):
    nodes = db.read("MATCH (n) RETURN labels(n), properties(n) ORDER BY n.id")
    links = db.read(
        "MATCH (a)-[r]->(b) RETURN a.id AS a, b.id AS b, type(r), r.amount AS x ORDER BY a, b, x"
    )
    return [(sorted(labels), values) for labels, values in nodes], [tuple(row) for row in links]


def test_rows_become_typed_nodes_and_relationships_once(db, cli, save):
    files = "--edges", save("e.csv", EDGES), "--nodes", save("n.csv", NODES)
    assert "4 nodes (4 new) and 6 relationships (6 new)" in cli("load", *files).stdout
    rich = {"age": 31, "score": 0.5, "zip": "01234", "tags": ["a", "b"], "born": date(1990, 1, 2)}
    nodes, links = contents(db)
    assert nodes == [
        (["Person", "Rich"], {"id": "007", "vip": True} | rich),
        (["Person"], {"id": "7", "score": 2.0, "zip": "56789", "vip": False}),
        (["Odd `shop`\\u0060"], {"id": "NA"}),
        (["Node"], {"id": "alone"}),
    ]
    assert links == [
        ("007", "7", "PAID", 5),
        ("007", "7", "PAID", 5),
        ("007", "7", "PAID", None),
        ("7", "7", "PAID", 1),
        ("7", "NA", "has `a`", None),
        ("NA", "007", "LINKS_TO", None),
    ]
    assert db.read("MATCH ()-[r]->() RETURN max(r.at)")[0][0] == datetime(
        2024, 1, 2, 3, 4, 5, 0, UTC
    )
    with pytest.raises(DatabaseError, match="already exists"):
        db.write("CREATE (:Person {id: '7'})")

    again = json.loads(cli("load", *files, "--json").stdout)
    assert (again["new_nodes"], again["new_relationships"]) == (0, 0)
    assert contents(db) == (nodes, links)


def test_a_second_file_adds_and_erases_nothing(newest_db, save):
    db, named = newest_db, {"label": "Account", "type": "PAID"}
    may = save("may.csv", "source,target,amount\na,b,5\n"), save("n", "id,x,y\na,1,1\nb,1,1")
    load_files(db, *may, **named)
    db.write("MATCH (a)-[r]->() SET a.mine = 1, r.mine = 1")
    june = save("june.csv", "source,target,amount\na,b,7\na,b,5\n"), save("n", "id,x,y\na,2,\nb,,3")
    assert load_files(db, *june, **named).new_relationships == 1
    nodes, links = contents(db)
    assert [values for _, values in nodes] == [
        {"id": "a", "x": 2, "y": 1, "mine": 1},
        {"id": "b", "x": 1, "y": 3},
    ]
    assert links == [("a", "b", "PAID", 5), ("a", "b", "PAID", 7)]


def test_parquet_lists_and_nan_load_once(newest_db, tmp_path):
    table = {"source": [1, 1], "target": [2, 2], "amount": [float("nan"), 1], "v": [[1.5], None]}
    pq.write_table(pa.table(table), tmp_path / "e.parquet")
    loads = [load_files(newest_db, tmp_path / "e.parquet").new_relationships for _ in range(2)]
    assert loads == [2, 0]
    assert newest_db.read("MATCH (a)-[r {v: [1.5]}]->() RETURN a.id")[0][0] == "1"


@pytest.mark.parametrize("committed", [True, False])
def test_a_commit_without_an_answer_neither_doubles_nor_loses(
    newest_db, save, monkeypatch, committed
):
    monkeypatch.setattr(load, "RELATIONSHIPS_PER_BATCH", 4)
    edges = save("e.csv", "source,target\n" + "".join(f"hub,{n % 7}\n" for n in range(10)))
    run, cuts = Transaction.run, []

    def cut_once(tx, query, *others, **parameters):
        result = run(tx, query, *others, **parameters)
        if "CREATE (a)" in query and not cuts:
            cuts.append(commit := tx._commit)

            def unanswered():
                commit() if committed else tx._rollback()
                raise IncompleteCommit("no answer")

            tx._commit = unanswered
        return result

    monkeypatch.setattr(Transaction, "run", cut_once)
    assert load_files(newest_db, edges).new_relationships == 10
    assert cuts and len(contents(newest_db)[1]) == 10
    newest_db.write("MATCH ()-[r]->({id: '1'}) WITH r LIMIT 1 DELETE r")
    assert load_files(newest_db, edges).new_relationships == 1


@pytest.mark.parametrize(
    ("edges", "nodes", "options", "message"),
    [
        ("source,target,n:int\na,b,1\nb,a,x\n", "id\na\nb\n", {}, "line 3: 'x' in 'n'"),
        ("source,target\na,c\n", "id\na\nb\n", {}, "line 2: 'c' isn't in"),
        ("source,target\na,b\n", "name:ID,id\na,1\nb,2\n", {}, "has a column 'id'"),
        ("source,target\na,b\n", "id\na\nb\n" + "c" * 9000, {}, "line 4: the id .* is longer"),
        ("source,target,type\na,b,X\0\n", "id\na\nb\n", {}, "can't be a name"),
        ("source,target,type\na,b,X\n", "id\na\nb\n", {"type": "Y"}, "Leave --type out"),
        ("source,target\na,b\n", "id\na\nb\n", {"label": "__GraphRolesRun"}, "bookkeeping"),
        ("source,target\n1,2\n", "id\n1\n2\n", {"label": "Theirs"}, "isn't text"),
    ],
    ids=range(8),
)
def test_bad_input_writes_nothing(newest_db, save, edges, nodes, options, message):
    newest_db.write("CREATE (:Theirs {id: 1})")
    with pytest.raises(GraphRolesError, match=message):
        load_files(newest_db, save("e.csv", edges), save("n.csv", nodes), **options)
    assert contents(newest_db) == ([(["Theirs"], {"id": 1})], [])
    assert not newest_db.read("SHOW CONSTRAINTS")


def links(graph):
    return set(zip(graph.ids[graph.sources], graph.ids[graph.indices], strict=True))


def test_usa_airports(newest_db, data):
    files = [data / f"usa-airports/{part}.csv.gz" for part in ("edges", "nodes")]
    assert load_files(newest_db, *files, label="Airport").labels == {"Airport": 1190}
    assert links(read_neo4j(newest_db)) == links(read_files(*files, directed=True))
    assert newest_db.read("MATCH (n {label: 3}) RETURN count(n)")[0][0] == 299


def test_air_routes(db, data):
    files = [data / f"air-routes/air-routes-latest-{part}.csv" for part in ("edges", "nodes")]
    loaded = load_files(db, *files)
    assert loaded.labels == {"airport": 3504, "country": 237, "continent": 7, "version": 1}
    assert loaded.types == {"route": 50637, "contains": 7008}
    query = "MATCH (a:airport {code: 'ATL'})-[r:route]->({code: 'AUS'}) RETURN a.runways, r.dist"
    assert [tuple(row) for row in db.read(query)] == [(5, 809)]
    assert db.read("MATCH ()-[r]->() RETURN count(r)")[0][0] == 57645
