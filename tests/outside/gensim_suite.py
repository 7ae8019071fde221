"""Runs the tests that gensim ships against our classes: `python tests/outside/gensim_suite.py`."""

import sys
import tempfile
from contextlib import chdir
from importlib import import_module
from types import SimpleNamespace

import pytest

import w2v_c

MODULES = {
    "test_word2vec": "word2vec.Word2Vec",
    "test_doc2vec": "doc2vec.Doc2Vec",
    "test_keyedvectors": "KeyedVectors",
    "test_phrases": "Phrases",
    "test_fasttext": "FT_gensim",
    "test_lsimodel": "lsimodel.LsiModel",
    "test_corpora_dictionary": "Dictionary",
    "test_tfidfmodel": "tfidfmodel.TfidfModel",
    "test_similarities": "similarities.Similarity",
    "test_parsing": "stem_text",
}

# Why a test is left out, and the ends of the ids of those tests, or the classes that they are in.
EXCLUDED = {
    "wants a cosine above 0.6 after one epoch, where it comes from the direction that untrained vectors share": """
        TestFastTextModel::test_cbow_hs_online
    """,
    "on purpose: score() of a list of plain strings is an error": "test_persistence_backwards_compatible",
    "on purpose: a file with the tree's loss loads without negatives": "SaveFacebookFormatModelTest",
    "on purpose: a list of plain strings is an error, not a warning": "test_build_vocab_warning",
    "on purpose: an empty vocabulary is an error, and integer tags are in key_to_index": "test_mixed_tag_types",
    "on purpose: cosmul gives its own answers, where gensim ignores the argument": "test_evaluate_word_analogies",
    "on purpose: train() works out the totals and epochs that it is not given": "test_train_with_explicit_param",
    "skips itself: a tool for repeating other tests by hand": "test_method_in_bulk",
    "skips itself without the fasttext program; our tests compare with its Python package": """
        SaveFacebookByteIdentityTest SaveFacebookFormatReadingTest
    """,
    "w2v_c has no Annoy, NMSLIB or Levenshtein index": """
        TestWord2VecAnnoyIndexer TestDoc2VecAnnoyIndexer TestWord2VecNmslibIndexer TestDoc2VecNmslibIndexer
        TestNmslibIndexer TestLevenshteinSimilarityIndex TestFastSS
    """,
    "an abstract class, whose subclasses run": "_TestSimilarityABC",
    "tests gensim's private code or scripts, which patch_gensim leaves as they are": """
        test_cython_line_sentence_works_with_filename TestWord2VecScripts TestPhraseAnalysis FTHashFunctionsTest
        NgramsTest UnicodeVocabTest TestFromfile UnpackTest LoadWord2VecFormatTest
        test_nlargest test_scipy2scipy_clipped test_full2sparse_clipped
        test_get_offsets_and_start_doctags test_get_offsets_and_start_doctags_win
        test_cython_linesentence_readline_after_getting_offsets
    """,
}


class Plugin:
    def pytest_collection_modifyitems(self, config, items):
        for module, name in MODULES.items():
            under_test = eval(name, vars(sys.modules[f"gensim.test.{module}"]))
            if not under_test.__module__.startswith("w2v_c."):
                pytest.exit(f"{module} would test {under_test}, which is not ours", 1)
        # test_fasttext imports test_word2vec's class, which would run twice.
        items[:] = [item for item in items if item.cls is None or item.cls.__module__ == item.module.__name__]
        for names in EXCLUDED.values():
            for name in names.split():
                matches = [
                    item for item in items if f"::{name}::" in f"::{item.path.stem}::{item.nodeid.split('::', 1)[1]}::"
                ]
                if not matches:
                    pytest.exit(f"the exclusion {name} matches no test", 1)
                for item in matches:
                    items.remove(item)
                config.hook.pytest_deselected(items=matches)

    def pytest_sessionfinish(self, session):
        for report in session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped", ()):
            print(f"\n{report.nodeid} was skipped, and is not among the exclusions: {report.longrepr[2]}")
            session.exitstatus = 1


def prepare_parsing_and_similarities():
    import gensim

    # patch_gensim leaves an installed gensim's stop words alone.
    sys.modules["gensim.parsing.preprocessing"] = gensim.parsing.preprocessing = w2v_c.parsing.preprocessing
    # The tests import these, which .ci/peers cannot build.
    gensim.similarities.LevenshteinSimilarityIndex = None
    sys.modules["gensim.similarities.fastss"] = SimpleNamespace(editdist=None)
    # Every index's tests inherit this class's skip, and two call test_full by its former name.
    base = import_module("gensim.test.test_similarities")._TestSimilarityABC
    base.__unittest_skip__ = False
    base.testFull = lambda self, **options: self.test_full(**options)


if __name__ == "__main__":
    w2v_c.patch_gensim()
    prepare_parsing_and_similarities()
    w2v_c.Word2Vec.__init__.__kwdefaults__["deterministic"] = True  # some tests rank words, and must not vary by run
    modules = [f"gensim.test.{module}" for module in MODULES]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        sys.exit(pytest.main(["-q", "-p", "no:cacheprovider", "--pyargs", *modules, *sys.argv[1:]], [Plugin()]))
