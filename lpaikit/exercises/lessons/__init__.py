"""For each lesson, its exercises' texts in NAME.toml and their markers in NAME.py."""
