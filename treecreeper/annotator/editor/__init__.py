"""Work on one tree: what the editor shows, the operations that it sends, and adjudication."""
