"""A project's models and aids: their versions, pre-annotation and retraining."""
