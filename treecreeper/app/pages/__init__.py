"""The pages: one blueprint for each feature."""
