import pytest
from support import topic_sentences, write_lines

from w2v_c import Word2Vec


@pytest.fixture(scope="session")
def sentences():
    return topic_sentences()


@pytest.fixture(scope="session")
def corpus_file(sentences, tmp_path_factory):
    return write_lines(tmp_path_factory.mktemp("corpus") / "corpus.txt", sentences)


@pytest.fixture
def model(sentences):
    return Word2Vec(sentences, vector_size=16, sg=1, epochs=2, workers=1, sample=0)
