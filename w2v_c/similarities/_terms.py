"""How `DocumentIndex` turns raw text into terms."""

import unicodedata

from ..corpora.rawtext import without_punctuation

STOP_WORDS = frozenset(
    """a about above after again against all also am an and any anyone are as at be because been before being
    below between both but by can could did do does doing done down during each either few for from further had
    has have having he her here hers him his how however i if in into is it its itself just may me might more
    most much must my no nor not now of off on once only or other our out over own s same shall she should so
    some such t than that the their them then there these they this those through thus to too under until up
    upon us very was we were what when where whether which while who whom whose why will with within without
    would you your""".split()  # noqa: SIM905
)


def words_of(text: str) -> list[str]:
    """The runs of letters and digits, in one case and one Unicode form."""
    folded = unicodedata.normalize("NFKC", text).casefold().replace("_", " ")
    return without_punctuation(folded.encode(errors="replace")).decode().split()
