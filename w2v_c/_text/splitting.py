"""Where words begin and end.

A word is a run of letters with their combining marks. A run in a script that is written without spaces
is cut into overlapping pairs of letters. The uses differ only in what else counts as a letter.
"""

from functools import cache, partial

lazy import regex

from .._kernels.words import Role, Splitter

# The first pattern that matches a character gives its role. Unicode's line-breaking classes say which
# letters need no space between them: ideographs, kana, and the scripts of South-East Asia.
_ROLES = (
    (r"\N{ZERO WIDTH SPACE}", Role.GAP),
    (r"\p{Default_Ignorable_Code_Point}", Role.INVISIBLE),
    # Besides the marks: what normalising would merge with the letter before it, such as Hangul's vowels.
    (r"[\p{M}[\p{L}&&[\p{GCB=Extend}\p{GCB=SpacingMark}\p{GCB=V}\p{GCB=T}]]]", Role.MARK),
    (r"[[\p{L}\p{Nl}]&&[\p{lb=ID}\p{lb=CJ}\p{lb=NS}\p{lb=SA}\p{lb=AK}]--\p{Latin}--\p{Hangul}]", Role.UNSPACED),
    (r"[\p{L}\p{N}]", Role.LETTER),
)


@cache
def _matcher(pattern: str) -> regex.Pattern[str]:
    return regex.compile(pattern, regex.VERSION1)


def role_of(character: str, digits: bool = True, underscore: bool = True, pair_hangul: bool = False) -> Role:
    """Return the role of a character, where `digits` and `underscore` say whether those count as letters."""
    if character.isdecimal():
        return Role.LETTER if digits else Role.GAP
    if character in "\r\n":
        return Role.LINE_END
    if character.isascii():  # spares English text the import of regex
        return Role.LETTER if character.isalpha() or (underscore and character == "_") else Role.GAP
    role = next((role for pattern, role in _ROLES if _matcher(pattern).match(character)), Role.GAP)
    if pair_hangul and role == Role.LETTER and _matcher(r"\p{Hangul}").match(character):
        return Role.UNSPACED
    return role


ALPHANUMERIC = Splitter(role_of)
ALPHABETIC = Splitter(partial(role_of, digits=False))  # gensim's tokens
# Korean has spaces, but joins particles to its nouns, so that a search for the bare noun needs pairs too.
term_role_of = partial(role_of, underscore=False, pair_hangul=True)
TERMS = Splitter(term_role_of)


def is_lone_letter(term: str) -> bool:
    """Return whether a term is one unspaced letter, which in running text is found only inside pairs."""
    if term.isascii() or term_role_of(term[0]) != Role.UNSPACED:
        return False
    return all(term_role_of(character) == Role.MARK for character in term[1:])
