"""The people of a project: who is in it, who works on what, and what they ask each other."""
