"""What `import treecreeper` offers beside parsing, and the component for spaCy."""
