import pytest

from w2v_c import Word2Vec


def test_a_corpus_that_shares_no_word_is_refused(model, sentences):
    capitals = [[word.upper() for word in sentence] for sentence in sentences]
    with pytest.raises(RuntimeError, match=r"it has 'T.*they have 't"):
        Word2Vec.from_pretrained(model.wv, capitals)


def test_bad_arguments_are_named(model, sentences, tmp_path):
    with pytest.raises(TypeError, match="load_word2vec_format"):
        Word2Vec.from_pretrained("vectors.txt", sentences)
    with pytest.raises(TypeError, match="needs a corpus"):
        Word2Vec.from_pretrained(model.wv)
    with pytest.raises(ValueError, match="takes no checkpoint"):
        Word2Vec.from_pretrained(model.wv, sentences, checkpoint=tmp_path / "run")
