"""What the lead reads: progress, agreement and each annotator's work."""
