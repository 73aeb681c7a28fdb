def test_a_new_database_has_its_partial_indexes_last_so_that_sqlite_prefers_them(db):
    query = "SELECT sql LIKE '% WHERE %' FROM sqlite_master WHERE type = 'index' AND tbl_name = 'tweets' ORDER BY rowid"
    are_partial = db.connection().exec_driver_sql(query).scalars().all()
    assert 0 < sum(are_partial) < len(are_partial)
    assert are_partial == sorted(are_partial)
