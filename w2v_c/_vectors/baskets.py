"""Recommends items for a basket, and scores such recommendations on held-out sessions."""

from itertools import batched
from typing import Any

from .._support.checks import check_integer
from .._support.files import is_path
from .._support.keys import as_keys
from ..corpora.sources import source_of
from .queries import Neighbours, Query, neighbours, neighbours_of_each, scope_of
from .search import unit_length
from .store import Store

_SESSIONS_AT_ONCE = 4096


def basket_query(wv: Store, basket: list[Any], history: int | None, repeats: bool) -> Query | None:
    """Return the query for the last `history` known items of a basket, or None if it has no known item."""
    # Not `in wv`, which would take an integer id for a row of vectors whose keys are strings.
    known = [item for item in basket if item in wv.key_to_index or (type(item) is str and wv._has_vector(item))]
    if not known:
        return None
    recent = known if history is None else known[-check_integer("history", history, 1) :]
    direction = unit_length(unit_length(wv._vectors_of(recent)).sum(axis=0))
    return direction, set() if repeats else {wv.key_to_index.get(item, -1) for item in known}


def recommend(wv: Store, basket: Any, topn: int, history: int | None, repeats: bool, among: Any) -> Neighbours:
    """Return the items nearest to a basket."""
    query = basket_query(wv, as_keys(basket, "basket"), history, repeats)
    among = None if among is None else [item for item in as_keys(among, "among") if item in wv.key_to_index]
    return neighbours(wv, scope_of(wv, among=among), query, check_integer("topn", topn, 0)) if query else []


def hit_rate(wv: Store, sessions: Any, topn: int, history: int | None, repeats: bool) -> float:
    """Return the share of sessions whose last item is recommended from the items before it."""
    topn, scope = check_integer("topn", topn, 1), scope_of(wv)
    if is_path(sessions):
        raise TypeError(f"sessions is a {type(sessions).__name__}; pass lists of items, or LineSentence(path)")
    hits = scored = answered = 0
    for batch in batched(source_of(sessions).sentences(), _SESSIONS_AT_ONCE, strict=False):
        tests = [items for session in batch if len(items := as_keys(session, "a session")) > 1]
        asked = [(query, items[-1]) for items in tests if (query := basket_query(wv, items[:-1], history, repeats))]
        answers = neighbours_of_each(wv, scope, [query for query, _ in asked], topn)
        hits += sum(item in dict(answer) for (_, item), answer in zip(asked, answers, strict=True))
        scored, answered = scored + len(tests), answered + len(asked)
    if not scored:
        raise ValueError("no session has two or more items, so there is no next item to predict")
    if not answered:
        raise ValueError(f"no session starts with an item of {wv}; are the ids of one type, such as 7 or '7', in both?")
    return hits / scored
