"""The campaign: storage, import, assignment, editing, reports, adjudication, models and jobs. No Flask here.

A function takes a database session, the acting user and domain values. The caller commits, except in bulk work,
which commits in short steps so that no annotator waits for it.
"""
