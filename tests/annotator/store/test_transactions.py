import ast

from testkit.support import CHECKOUT
from treecreeper.annotator.store.transactions import after_commit


def test_only_one_module_ends_a_transaction():
    ending = {
        path.name
        for path in (CHECKOUT / "treecreeper").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Attribute) and node.attr in ("commit", "rollback")
    }
    assert ending == {"transactions.py"}


def test_what_waits_for_a_commit_is_done_once_and_never_after_a_rollback(db):
    done = []
    after_commit(db, lambda: done.append("rolled back"))
    db.rollback()
    after_commit(db, lambda: done.append("committed"))
    assert done == []
    db.commit()
    db.commit()
    assert done == ["committed"]
