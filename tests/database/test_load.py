import json
from datetime import UTC, date, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from neo4j import Transaction
from neo4j.exceptions import IncompleteCommit

from graphroles import (
    DatabaseError,
    GraphRolesError,
    InputError,
    load_files,
    read_files,
    read_neo4j,
)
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
    assert load_files(db, *june, **named, repeats="skip").new_relationships == 1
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


def payments(*rows, header="source,target,amount"):
    return "".join(f"{row}\n" for row in [header, *rows])


def test_a_second_payment_of_the_same_amount_is_not_lost(db, cli, save):
    load_files(db, save("may.csv", payments("a,b,500", "a,c,7")))
    june, before = save("june.csv", payments("a,b,500", "d,c,9")), contents(db)
    with pytest.raises(InputError, match=r"1\. .*--repeats add.*--repeats skip"):
        load_files(db, june)
    assert contents(db) == before
    assert "2 relationships (2 new)" in cli("load", "--edges", june, "--repeats", "add").stdout
    again = load_files(db, june)
    assert again.new_relationships == 0 and "--repeats add" in again.notes[-1]


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("source,target,amount", ["c,b,5", "a,b,5"], ["c,b,5", "a,b,5", "a,b,5"]),
        (
            "source,target,on",
            ["a,b,2024-05-01", "a,c,2024-05-02"],
            ["c,a,2024-06-01", "a,c,2024-05-02"],
        ),
        ("source,target,tx_id", ["a,b,t1", "a,c,t2"], ["c,a,t3", "a,c,t2"]),
        ("source,target", ["a,b", "a,c"], ["c,a", "a,c"]),
    ],
    ids=["a file that grew", "times", "ids", "no values"],
)
def test_rows_that_are_surely_repeats(newest_db, save, header, first, second):
    load_files(newest_db, save("e.csv", payments(*first, header=header)))
    loaded = load_files(newest_db, save("e.csv", payments(*second, header=header)))
    assert loaded.new_relationships == 1


def test_an_interrupted_load_is_finished_beside_other_relationships(newest_db, save, monkeypatch):
    load_files(newest_db, save("may.csv", payments("x,y,1")))
    june = save("june.csv", payments(*(f"{n % 50},{n % 7},{n}" for n in range(2500))))
    monkeypatch.setattr(load, "RELATIONSHIPS_PER_BATCH", 1000)
    create, calls = load._create, []

    def once(*arguments):
        if calls:
            raise KeyboardInterrupt
        calls.append(1)
        return create(*arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(load, "_create", once)
        load_files(newest_db, june)
    assert load_files(newest_db, june).new_relationships == 1500


def test_a_column_whose_guessed_type_changes_doubles_nothing(db, save):
    rows, header = [f"a,b,{1000 + n}" for n in range(5)], "source,target,ref"
    load_files(db, save("e.csv", payments(*rows, header=header)))
    with pytest.raises(InputError, match="line 7: 'ref' is stored as INTEGER, but '0123' is none"):
        load_files(db, save("e.csv", payments(*rows, "a,b,0123", header=header)))
    load_files(db, save("e.csv", payments("a,b,0123", *rows, header=header)), type="TEXT")
    assert not load_files(
        db, save("e.csv", payments(*rows, header=header)), type="TEXT"
    ).new_relationships


STORED = {"id": "a", "zip": "10115", "born": date(1990, 1, 2), "age": 30, "score": 0.5}


def test_cells_take_the_types_that_are_stored(db, save):
    db.write("CREATE (n:Person) SET n = $values", values=STORED)
    nodes = 'id,zip,born,age,score,peers\na,20095,1991-02-03,31.0,2,"12,15"\n'
    load_files(db, save("e.csv", "source,target\n"), save("n.csv", nodes), label="Person")
    types = "[name IN ['zip', 'born', 'age', 'score', 'peers'] | valueType(n[name])]"
    found, kinds = db.read(f"MATCH (n) RETURN properties(n), {types}")[0]
    assert (found["zip"], found["born"], found["peers"]) == ("20095", date(1991, 2, 3), "12,15")
    assert [kind.split()[0] for kind in kinds] == ["STRING", "DATE", "INTEGER", "FLOAT", "STRING"]


@pytest.mark.parametrize(
    ("nodes", "label", "message"),
    [
        ("id,born\na,02/01/1990\n", "Person", "line 2: 'born' is stored as DATE"),
        ("id,born\na,1990-01-02 10:00\n", "Person", "'born' is stored as DATE"),
        ("id,age\na,30.5\n", "Person", "head it age:float"),
        ("id,zip:int\na,10115\n", "Person", "'zip' is stored as STRING, which its column"),
        ("id,mail\nb,y\nc,x\n", "Person", "Person.mail must be unique, but 'x' is stored"),
        ("id,mail\nb,y\nc,y\n", "Person", "the files have 'y' twice"),
        ("number\n7\n8\n", "Account", "'Account' has no id, so loading could double it"),
        ("id\nz\n", "Twin", "Several nodes with the label 'Twin'"),
        ("id\na\n", None, "Give --label Person, or --label Node"),
    ],
    ids=range(9),
)
def test_a_load_that_would_do_damage_writes_nothing(newest_db, save, nodes, label, message):
    db = newest_db
    for name in "Person.id", "Person.mail", "Account.number":
        db.write("CREATE CONSTRAINT FOR (n:{}) REQUIRE n.{} IS UNIQUE".format(*name.split(".")))
    others = "(:Account {number: 7}), (:Twin {id: 't'}), (:Twin {id: 't'})"
    db.write(f"CREATE (n:Person), {others} SET n = $values", values=STORED | {"mail": "x"})
    before = contents(db)
    with pytest.raises(InputError, match=message):
        load_files(db, save("e.csv", "source,target\n"), save("n.csv", nodes), label=label)
    assert contents(db) == before and len(db.read("SHOW CONSTRAINTS")) == 3


def test_a_relationship_that_would_break_a_constraint(db, save):
    db.write("CREATE CONSTRAINT FOR ()-[r:LINKS_TO]-() REQUIRE r.ref IS UNIQUE")
    load_files(db, save("e.csv", "source,target,ref\na,b,1\n"))
    with pytest.raises(InputError, match=r"LINKS_TO\.ref must be unique, but 1 is stored"):
        load_files(db, save("e.csv", "source,target,ref\nc,d,2\nd,c,1\n"))
    assert len(contents(db)[0]) == 2


def test_a_later_file_whose_commonest_label_differs(db, save):
    edges = save("e.csv", "source,target\na,b\n")
    load_files(db, edges, save("n.csv", "id,:LABEL\na,Person\nb,Person\n"))
    later = "id,:LABEL\na,Person;Retired\nb,Person;Retired\nc,Retired\n"
    loaded = load_files(db, edges, save("n.csv", later))
    assert (loaded.new_nodes, loaded.new_relationships) == (1, 0)
    assert [labels for labels, _ in contents(db)[0]] == [["Person", "Retired"]] * 2 + [["Retired"]]


def test_two_id_spaces_load_as_they_are_read(newest_db, save):
    files = [save("a.csv", "source,target\n1,1\n"), save("b.csv", "source,target\n2,1\n")]
    spaces = {"source_label": "User", "target_label": "Film"}
    assert load_files(newest_db, files, **spaces).labels == {"User": 2, "Film": 1}
    assert links(read_neo4j(newest_db)) == links(read_files(files, directed=True, **spaces))
    assert load_files(newest_db, files, **spaces).new_nodes == 0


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
