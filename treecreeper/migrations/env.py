"""Alembic's entry point. The caller brings the connection and commits."""

from alembic import context

from treecreeper.annotator.store.tables import Base

context.configure(
    connection=context.config.attributes["connection"], target_metadata=Base.metadata, render_as_batch=True
)
with context.begin_transaction():
    context.run_migrations()
