import pandas as pd


def test_measures_follow_a_database_s_directions_and_write_nothing_to_it(newest_db, cli, tmp_path):
    newest_db.write(
        "CREATE (a:Account {id: 'ann'}), (b:Account {id: 'bob'}), (c:Account {id: 'cy'}), "
        "(a)-[:PAID {amount: 950}]->(b), (a)-[:PAID {amount: 950}]->(b), "
        "(b)-[:PAID {amount: 475}]->(c)"
    )
    path = tmp_path / "measures.csv"
    cli("measures", "--key", "id", "--weight", "amount", "--output", path)
    names = ["incoming links", "sources", "incoming amount, total", "share passed on"]
    assert pd.read_csv(path, index_col="id").loc["bob", names].tolist() == [2, 1, 1900, 0.25]
    assert newest_db.read("MATCH (n) RETURN count(n), max(size(keys(n)))")[0][:] == (3, 1)
