"""`patch_gensim`: makes gensim's import paths lead to our classes."""

from importlib import import_module
from typing import Any

from . import standin, swap


def patch_gensim() -> None:
    """Make code that imports gensim run on w2v_c, in this process.

    Without gensim, `import gensim` and every path under it that w2v_c has lead to w2v_c, and
    `gensim.__version__` and `importlib.metadata.version("gensim")` give the release whose API it
    follows. A name that w2v_c lacks raises an error that says what to use.

    Where gensim is installed, w2v_c's classes are swapped into it and the rest goes on working. That
    reaches packages that have already imported them, but not subclasses that they have already
    defined, so call it before importing those packages.

    Calling it again does nothing.
    """
    (standin if standin.is_needed() else swap).install()
    _add_what_packages_expect()


def _add_what_packages_expect() -> None:
    """Deprecated methods and private attributes of gensim's, which a user cannot edit out of a package."""
    models = import_module("w2v_c.models")

    def init_sims(self: Any, replace: bool = False) -> None:
        wv = getattr(self, "wv", self)
        wv.unit_normalize_all() if replace else wv.fill_norms()

    models.Word2Vec.init_sims = models.KeyedVectors.init_sims = init_sims
    models.KeyedVectors.word_vec = lambda self, *arguments, **options: self.get_vector(*arguments, **options)
    models.FastText.load_fasttext_format = staticmethod(
        lambda model_file, encoding="utf8": models.fasttext.load_facebook_model(model_file, encoding)
    )
    # spec2vec reads these.
    models.KeyedVectors._gensim_lists = ("__numpys", "__scipys", "__ignoreds", "__recursive_saveloads")
