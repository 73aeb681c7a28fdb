"""The schema of the first release, which later migrations start from. A new database is made from `tables`."""

revision = "0004"
down_revision = None
