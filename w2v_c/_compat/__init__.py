"""Standing in for gensim: its import paths, and advice on what is missing."""
