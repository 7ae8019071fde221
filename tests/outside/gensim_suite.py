"""Runs the tests that gensim's wheel ships against our classes: `python tests/outside/gensim_suite.py`."""

import sys
import tempfile
from contextlib import chdir

import pytest

import w2v_c

MODULES = {
    "test_word2vec": "word2vec.Word2Vec",
    "test_keyedvectors": "KeyedVectors",
    "test_phrases": "Phrases",
    "test_fasttext": "FT_gensim",
    "test_lsimodel": "lsimodel.LsiModel",
    "test_corpora_dictionary": "Dictionary",
    "test_tfidfmodel": "tfidfmodel.TfidfModel",
}

# Why a test is left out, and the ends of the ids of those tests, or the classes that they are in.
EXCLUDED = {}


class Plugin:
    def pytest_collection_modifyitems(self, items):
        for module, name in MODULES.items():
            under_test = eval(name, vars(sys.modules[f"gensim.test.{module}"]))
            if not under_test.__module__.startswith("w2v_c."):
                pytest.exit(f"{module} would test {under_test}, which is not ours", 1)
        # test_fasttext imports test_word2vec's class, which would run twice.
        items[:] = [item for item in items if item.cls is None or item.cls.__module__ == item.module.__name__]
        for reason, names in EXCLUDED.items():
            for name in names.split():
                matches = [
                    item for item in items if f"::{name}::" in f"::{item.path.stem}::{item.nodeid.split('::', 1)[1]}::"
                ]
                if not matches:
                    pytest.exit(f"the exclusion {name} matches no test", 1)
                for item in matches:
                    item.add_marker(pytest.mark.skip(reason=reason))


if __name__ == "__main__":
    w2v_c.patch_gensim()
    modules = [f"gensim.test.{module}" for module in MODULES]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        sys.exit(pytest.main(["-q", "-p", "no:cacheprovider", "--pyargs", *modules, *sys.argv[1:]], [Plugin()]))
