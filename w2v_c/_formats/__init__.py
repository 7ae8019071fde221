"""Files: the word2vec formats, the native one, gensim's and fastText's."""
