"""The stemmer of Porter (1980), on the Snowball project's implementation."""

import re
from collections.abc import Iterable
from functools import lru_cache

lazy import snowballstemmer

from .._support.keys import as_tokens

CACHED_WORDS = 1 << 17

# Snowball follows the paper. Porter's own later code, which gensim's stems come from, also shortens these
# endings after a stem that has a vowel and then a consonant.
_LATER_ENDINGS = {"bli": "ble", "logi": "log"}
_VOWEL_CONSONANT = re.compile("[aeiou][^aeiou]|[^aeiou]y[^aeiou]")
# Every suffix of the algorithm ends in one of these, so other words are their own stems.
_SUFFIX_ENDS = (*"seyi", "ed", "ing", "al", "ll", "ful", "er", "ator", "ic", "ant", "ent", "ion", "ou", "ism")


@lru_cache(CACHED_WORDS)
def _stem(word: str) -> str:
    word = word.lower()
    if len(word) < 3 or not word.endswith(_SUFFIX_ENDS):
        return word
    stemmer = snowballstemmer.stemmer("porter")  # it holds the word, so threads cannot share one
    stem = stemmer.stemWord(word)
    for ending, replacement in _LATER_ENDINGS.items():
        if stem.endswith(ending) and _VOWEL_CONSONANT.search(start := stem.removesuffix(ending)):
            return stemmer.stemWord(start + replacement)
    return stem


class PorterStemmer:
    """Reduce English words to their lower-case stems.

    Examples
    --------
    >>> PorterStemmer().stem_sentence("Connected connections are connecting")
    'connect connect ar connect'
    """

    def stem(self, w: str) -> str:
        """Return the stem of one word.

        Parameters
        ----------
        w : str
            The word. One of under three letters is only lower-cased.

        Returns
        -------
        str
        """
        return _stem(w)

    def stem_sentence(self, txt: str) -> str:
        """Stem each word of a text.

        Parameters
        ----------
        txt : str
            Words with white space between them.

        Returns
        -------
        str
            The stems, with one space between them.
        """
        return " ".join(map(_stem, txt.split()))

    def stem_documents(self, docs: Iterable[str]) -> list[str]:
        """Apply `stem_sentence` to each of several texts.

        Parameters
        ----------
        docs : iterable of str
            The texts.

        Returns
        -------
        list of str
        """
        return list(map(self.stem_sentence, as_tokens(docs, "docs")))
