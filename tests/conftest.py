import pytest
from support import topic_sentences, write_lines

from w2v_c import Word2Vec
from w2v_c._training import tuning


@pytest.fixture(autouse=True)
def threads_on_small_corpora(request, monkeypatch):
    """A corpus as small as a test's would get one thread, whatever `workers` is."""
    if "default_tuning" not in request.keywords:
        monkeypatch.setattr(tuning, "WORDS_FOR_A_THREAD", 1)
        monkeypatch.setattr(tuning, "WORDS_FOR_A_REPLICA", 1)


@pytest.fixture(scope="session")
def sentences():
    return topic_sentences()


@pytest.fixture(scope="session")
def corpus_file(sentences, tmp_path_factory):
    return write_lines(tmp_path_factory.mktemp("corpus") / "corpus.txt", sentences)


@pytest.fixture
def model(sentences):
    return Word2Vec(sentences, vector_size=16, sg=1, epochs=2, workers=1, sample=0)


def pytest_configure(config):
    config.addinivalue_line("markers", "default_tuning: leave the number of threads to the size of the corpus")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that is skipped, as for a missing peer")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _failed_if_skipped((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _failed_if_skipped((yield), collector.config)


def _failed_if_skipped(report, config):
    if report.skipped and config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"--no-skips: {report.longrepr[2]}"
    return report
