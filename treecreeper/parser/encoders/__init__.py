"""The networks that give each word a vector in context, and what they read."""
