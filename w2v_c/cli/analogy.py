"""Answer "A is to B as C is to what?", or add and subtract words."""

from argparse import Namespace

from . import _common
from .similar import add_arguments, show_neighbours

__all__ = ["EXAMPLES", "add_arguments", "run"]

EXAMPLES = """
  w2v analogy vectors.bin man king woman
  w2v analogy vectors.bin beijing - china + russia
  w2v analogy vectors.bin "new york - usa + canada"
  w2v analogy vectors.bin                     (asks for questions)
"""


def parse(arguments: list[str]) -> tuple[list[str], list[str]]:
    """Return the terms to add and to subtract. Words with no sign between them are one phrase."""
    words = " ".join(arguments).split()
    if "+" not in words and "-" not in words:
        three = arguments if len(arguments) == 3 else words
        if len(three) != 3:
            raise ValueError("give three words (man king woman), or a sum with spaces (king - man + woman)")
        return three[1:], three[:1]
    terms: list[tuple[str, list[str]]] = []
    for word in words if words[0] in ("+", "-") else ["+", *words]:
        if word in ("+", "-"):
            terms.append((word, []))
        else:
            terms[-1][1].append(word)
    if not all(phrase for _, phrase in terms):
        raise ValueError("each + or - needs a word after it")
    positive, negative = ([" ".join(phrase) for sign, phrase in terms if sign == wanted] for wanted in "+-")
    return positive, negative


def run(options: Namespace) -> int:
    """Run this command."""
    model, wv = _common.open_model(options)
    return _common.answer_each(
        options.words, "question", lambda words: show_neighbours(options, model, wv, *parse(words))
    )
