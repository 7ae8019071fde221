"""Converters at gensim's import paths. Each also runs with `python -m`."""
