import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from graphroles import DatabaseError, Graph, InputError, OptionError, read_neo4j
from graphroles.database import nodes, tuning
from graphroles.properties import quote

BANK = """
    CREATE (a:Account {id: 'a', age: 30, tags: ['x'], v: [1.0, 2.0], bio: 'likes graphs'}),
        (b:Account:Vip {id: 'b', age: 50, tags: ['x', 'y'], v: [3.0, 4.0]}),
        (c:Account {id: 'c', v: [5.0, 6.0], bio: 'likes tea'}),
        (d:Account {id: 'd', v: [0.0, 1.0]}),
        (k:Bank {id: 'k'}), (:__GraphRolesRun {prefix: 'p'}),
        (a)-[:PAID {amount: 2}]->(b), (a)-[:PAID {amount: 3.5}]->(b), (b)-[:PAID]->(c),
        (c)-[:PAID {amount: 1}]->(c), (b)-[:KNOWS]->(a), (a)-[:AT]->(k)"""


def edges(graph):
    types = [graph.type_names[code] for code in graph.types] if graph.types is not None else None
    ends = graph.ids[graph.sources].tolist(), graph.ids[graph.indices].tolist()
    extra = [column for column in (types, graph.weights) if column is not None]
    return set(zip(*ends, *extra, strict=True))


def test_everything_but_the_bookkeeping_is_read(db):
    db.write(BANK)
    counts = []
    graph = read_neo4j(db.driver, key="id", admit=lambda *given: counts.append(given))
    assert sorted(graph.ids) == list("abcdk") and counts == [(5, 6)]
    assert edges(graph) == {
        ("a", "b", "PAID"),
        ("b", "c", "PAID"),
        ("b", "a", "KNOWS"),
        ("a", "k", "AT"),
    }
    assert graph.directed and graph.direction_optional
    assert graph.ids[graph.has_label("Vip")].tolist() == ["b"]
    assert graph.dropped == {"self-loops": 1, "parallel edges (merged)": 1}
    assert graph.property_names == ("age", "bio", "id", "tags", "v")


def test_labels_types_and_weights(db):
    db.write(BANK)
    counts = []
    graph = read_neo4j(
        db,
        labels=["Account"],
        types=["PAID", "AT"],
        key="id",
        weight="amount",
        directed=False,
        admit=lambda *given: counts.append(given),
    )
    assert sorted(graph.ids) == list("abcd") and counts == [(4, 4)]
    assert edges(graph) == {("a", "b", 5.5), ("b", "a", 5.5), ("b", "c", 1), ("c", "b", 1)}
    assert graph.dropped["relationships that leave the selection"] == 1


@pytest.mark.parametrize("passes", [20, 0], ids=["in chunks", "row by row"])
def test_a_query_selects_and_keeps_lone_nodes(db, monkeypatch, passes):
    monkeypatch.setattr(tuning, "MOST_QUERY_PASSES", passes)
    monkeypatch.setattr(tuning, "EDGES_PER_READ", 2)
    db.write(BANK)
    query = """MATCH (a:Account) OPTIONAL MATCH (a)-[r:PAID|KNOWS]->(b)
        RETURN a AS source, b AS target, r.amount AS weight, type(r) AS type // a comment
        ;"""
    counts = []
    graph = read_neo4j(db, query=query, key="id", admit=lambda *given: counts.append(given))
    assert sorted(graph.ids) == list("abcd") and counts == [(4, 6)]
    assert edges(graph) == {("a", "b", "PAID", 5.5), ("b", "c", "PAID", 1), ("b", "a", "KNOWS", 1)}
    assert graph.dropped["missing weights of KNOWS, PAID (taken as 1)"] == 2


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("MATCH (a)-->(b) SET a.seen = 1 RETURN a AS source, b AS target", "only reads"),
        ("MATCH (a)-->(b) CALL (a) { CREATE (:Seen) } RETURN a AS source, b AS target", "reads"),
        ("MATCH (a)-->(b) RETURN a, b", "`source` and `target`"),
        ("MATCH (a)-->(b) RETURN a.id AS source, b.id AS target", "nodes as `source`"),
        ("MATCH (a)-[r]->(b) RETURN r AS source, b AS target", "nodes as `source`"),
        ("MATCH (a:Nobody)-->(b) RETURN a AS source, b AS target", "no rows"),
        ("MATCH (a RETURN", "Invalid input"),
    ],
)
def test_a_query_that_wont_do_is_refused(db, query, message):
    db.write(BANK)
    with pytest.raises((InputError, DatabaseError), match=message) as error:
        read_neo4j(db, query=query)
    assert "\n" not in str(error.value)
    assert not db.read("MATCH (n) WHERE n:Seen OR n.seen = 1 RETURN n")


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"labels": ["Acount"]}, "Did you mean 'Account'"),
        ({"labels": ["__GraphRolesRun"]}, "bookkeeping"),
        ({"types": ["paid"]}, "Did you mean 'PAID'"),
        ({"attributes": ["agee"]}, "Did you mean 'age'"),
        ({"labels": ["Account"], "types": ["AT"]}, "--write-label"),
        ({"types": ["KNOWS"], "weight": "amount"}, "No selected relationship has"),
        ({"key": "age"}, "age is missing on 3"),
        ({"key": "Account.bio"}, "Account.bio is missing on 2"),
        ({"labels": ["Account"], "query": "RETURN 1"}, "--query replaces"),
    ],
)
def test_a_selection_that_wont_do_is_refused(newest_db, choices, message):
    newest_db.write(BANK)
    with pytest.raises((InputError, OptionError), match=message):
        read_neo4j(newest_db, **choices)


def test_an_empty_database_is_refused(newest_db):
    with pytest.raises(InputError, match="no nodes"):
        read_neo4j(newest_db)


@pytest.mark.parametrize(
    ("weight", "message"),
    [(float("inf"), "weight inf"), (float("nan"), "weight nan"), ("7", "weight '7'")],
)
def test_bad_weights_are_refused(newest_db, weight, message):
    newest_db.write("CREATE (:N)-[:T {w: $weight}]->(:N)", weight=weight)
    with pytest.raises(InputError, match=message):
        read_neo4j(newest_db, weight="w")


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"attributes": "far"}, "after the year 9999"),
        ({"key": "far"}, "after the year 9999"),
        ({"weight": "far"}, "after the year 9999"),
        ({"time": "far", "until": "1d"}, "times run from 20000-01-01"),
        ({"attributes": "span"}, "is a Duration"),
        ({"key": "mixed"}, "mixed is not unique"),
    ],
)
def test_odd_values_get_one_line(newest_db, choices, message):
    far = "far: date('+20000-01-01')"
    newest_db.write(
        f"CREATE ({{{far}, span: duration('P1D'), mixed: 1}})-[:T {{{far}}}]->"
        "({far: date(), mixed: '1'})"
    )
    with pytest.raises(InputError, match=message):
        read_neo4j(newest_db, **choices)


def test_a_native_vector_is_packed_as_a_list_is(newest_db):
    """Community's store can't hold one, but its Cypher can return one."""
    native, listed = newest_db.read("RETURN vector([1, 2], 2, INTEGER8), [1, 2]")[0]
    assert nodes._pack(native).tolist() == nodes._pack(listed).tolist() == [1, 2]


def test_attributes_and_raw_properties(db):
    db.write(BANK)
    graph = read_neo4j(
        db,
        labels="Account",
        key="id",
        attributes=["v", "age", "tags"],
        text="bio",
        properties="age",
    )
    order = np.argsort(graph.ids)
    found = {attribute.name: attribute for attribute in graph.attributes}
    assert found["v"].matrix[order].tolist() == [[1, 2], [3, 4], [5, 6], [0, 1]]
    assert found["age"].matrix[order].ravel().tolist() == pytest.approx([-1, 1, 0, 0])
    assert found["tags"].matrix.toarray()[order].tolist() == [[1, 0], [1, 1], [0, 0], [0, 0]]
    assert found["bio"].columns == ("graphs", "likes", "tea") and found["bio"].missing == 2
    assert graph.properties["age"][order].tolist() == [30, 50, None, None]


def test_constraints_give_the_keys_and_other_nodes_keep_their_element_ids(db):
    db.write("CREATE CONSTRAINT FOR (n:Account) REQUIRE n.id IS UNIQUE")
    db.write(BANK)
    (bank,) = db.read("MATCH (n:Bank) RETURN elementId(n)")[0]
    assert set(read_neo4j(db).ids) == {*"abcd", bank}
    assert read_neo4j(db, labels=["Account"]).origin.lease is None


def test_labels_may_share_key_values_unless_one_key_is_given_for_all(newest_db):
    newest_db.write("CREATE (:A {id: 1})-[:T]->(:B {id: 1})-[:T]->(:B {id: 2})")
    graph = read_neo4j(newest_db, key=["A.id", "B.id"])
    assert edges(graph) == {("A:1", "B:1"), ("B:1", "B:2")}
    with pytest.raises(InputError, match="id is not unique: several nodes have the value 1"):
        read_neo4j(newest_db, key="id")
    newest_db.write("CREATE (:B {id: 2})")
    with pytest.raises(InputError, match=r"B\.id is not unique"):
        read_neo4j(newest_db, key=["A.id", "B.id"])


def test_small_chunks_give_the_same_graph_around_hubs_and_sparse_ids(db, monkeypatch):
    pairs = np.random.default_rng(0).integers(300, size=(900, 2))
    pairs[:400, 0] = 7
    db.write("UNWIND range(0, 299) AS i CREATE (:N {id: i}) FOREACH (_ IN range(1, 9) | CREATE ())")
    db.write(
        """MATCH (n:N) WITH n ORDER BY n.id WITH collect(n) AS nodes UNWIND $pairs AS pair
        WITH nodes[pair[0]] AS a, nodes[pair[1]] AS b
        CREATE (a)-[:T {w: 1}]->(b)""",
        pairs=pairs,
    )
    for name, size in {"EDGES_PER_READ": 60, "NODES_PER_READ": 50, "IDS_PER_SCAN": 70}.items():
        monkeypatch.setattr(tuning, name, size)
    graph = read_neo4j(db, labels=["N"], key="id", weight="w")
    expected = Graph.from_edges(pairs, nodes=range(300), weights=[1] * 900, directed=True)
    assert graph.node_count == 300 and edges(graph) == edges(expected)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.sampled_from([*"`\\ '\"$.:{}é日\n", "\\u0060", "u005C"]), min_size=1).map("".join)
)
def test_any_name_can_be_quoted(db, name):
    statement = f"CREATE (n:{quote(name)}) WITH n, labels(n) AS labels DELETE n RETURN labels"
    assert db.write(statement)[0][0] == [name]
