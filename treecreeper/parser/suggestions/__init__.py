"""The best tree and the alternatives, from stored probabilities. Nothing here needs torch."""
