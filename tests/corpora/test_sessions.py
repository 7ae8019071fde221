import io
import pickle
import uuid
from datetime import date, datetime, timedelta
from itertools import pairwise

import numpy as np
import pytest

from w2v_c import Word2Vec
from w2v_c.corpora import Sessions

pa = pytest.importorskip("pyarrow")
pd = pytest.importorskip("pandas")


@pytest.fixture(scope="module")
def log():
    random = np.random.default_rng(0)
    users = random.integers(900, size=70_000)
    times = pd.Timestamp("2026-01-01") + pd.to_timedelta(random.integers(3000, size=len(users)), "min")
    items = random.integers(20, size=len(users)) * 5 + users % 5
    return pd.DataFrame({"user": [f"u{user}" for user in users], "item": items, "time": times})


@pytest.fixture(scope="module")
def expected(log):
    events, sessions = {}, []
    for user, item, time in zip(log.user, log.item, log.time.dt.to_pydatetime(), strict=True):
        events.setdefault(user, []).append((time, item))
    for each in events.values():
        for before, (time, item) in pairwise([None, *sorted(each, key=lambda event: event[0])]):
            if before is None or time - before[0] > timedelta(hours=1):
                sessions.append([])
            sessions[-1].append(item)
    return sessions


@pytest.mark.parametrize(
    "form", ["pandas", "categories", "arrow", "polars", "lazy", "csv", "tsv.gz", "jsonl", "parquet", "folder"]
)
def test_every_kind_of_table_gives_the_sessions_of_a_plain_loop(form, log, expected, tmp_path):
    table = tmp_path / f"log.{form}"
    match form:
        case "pandas":
            table = log.assign(unused=[1, "mixed"] * (len(log) // 2))
        case "categories":
            table = log.astype({"user": "category", "item": "category", "time": "datetime64[ns]"})
        case "arrow":
            table = pa.table(log)
        case "polars" | "lazy":
            table = pytest.importorskip("polars").from_pandas(log.astype({"user": "category"}))
            table = table.lazy() if form == "lazy" else table
        case "csv" | "tsv.gz":
            log.to_csv(table, sep="," if form == "csv" else "\t")
        case "jsonl":
            log.to_json(table, orient="records", lines=True, date_format="iso")
        case "parquet":
            log.to_parquet(table)
        case "folder":
            table.mkdir()
            log[:100].to_parquet(table / "0.parquet")
            log[100:].to_parquet(table / "1.parquet")
            (table / "_SUCCESS").touch()
    sessions = Sessions(table, by="user", item="item", order="time", gap="1h")
    assert list(sessions) == expected and len(sessions) == len(expected)


def test_training_and_evaluation_read_sessions_as_they_read_lists(log, expected):
    sessions = pickle.loads(pickle.dumps(Sessions(log, "user", "item", "time", gap=timedelta(hours=1))))
    training = [session[:-1] for session in expected if len(session) > 1]
    assert list(sessions.without_last()) == training
    wv, other = (Word2Vec(each, vector_size=8, epochs=1, workers=1).wv for each in (sessions.without_last(), training))
    assert wv.index_to_key == other.index_to_key and np.array_equal(wv.vectors, other.vectors)
    assert wv.evaluate_next_item(sessions) == wv.evaluate_next_item(expected) > 0.2
    assert wv.recommend(next(iter(sessions))) == wv.recommend(expected[0])


@pytest.mark.parametrize(
    "items", [["1", "2"], [2**62 + 1, -1], [uuid.UUID(int=1), uuid.UUID(int=2)], [date(2020, 1, 1), date(2021, 1, 1)]]
)
def test_items_keep_their_type(items):
    sessions = Sessions({"user": [0, 0], "item": items}, "user", "item")
    assert list(sessions) == [items]
    assert set(Word2Vec(sessions, min_count=1, vector_size=4).wv.index_to_key) == set(items)


@pytest.mark.parametrize(
    "times, options",
    [
        ([10, 9, 100], {"gap": 1}),
        (["10", "9", "100"], {"gap": "1"}),
        ([0.5, 0.25, 3], {"gap": 0.25}),
        ([2**62, 2**62 - 1, 2**62 + 2], {"gap": 1}),
        ([3, -(2**61), 2**62], {"gap": 2**61 + 3}),
        (np.array([-99, -100, 100], np.int8), {"gap": 1}),
        ([date(2026, 1, 2), date(2026, 1, 1), date(2026, 1, 4)], {"gap": np.timedelta64(1, "D")}),
        ([datetime(2026, 1, 1, hour) for hour in (2, 1, 4)], {"gap": "60 minutes"}),
        (["2026-01-01T00:30:00Z", "2026-01-01T02:00:00+02:00", "2026-01-01T03:00:00Z"], {"gap": "30min"}),
        (["2026/01/02 00:00:00 UTC", "2026/01/01 00:00:00 UTC", "2026/01/04 00:00:00 UTC"], {"gap": "1d"}),
        (["1/2/2026", "31/1/2026", "3/2/2026"], {"gap": "1d", "time_format": "%d/%m/%Y"}),
    ],
)
def test_events_are_sorted_and_split_only_at_a_longer_pause(times, options):
    table = {"user": [0, 0, 0], "item": list("bac"), "time": times}
    assert list(Sessions(table, "user", "item", "time", **options)) == [["a", "b"], ["c"]]


def test_several_columns_may_make_a_session():
    table = {"user": [1, 1, 2, 1], "day": list("abab"), "item": [5, 6, 7, 8]}
    assert list(Sessions(table, ["user", "day"], "item")) == [[5], [6, 8], [7]]


def from_text(text, *columns, **options):
    return list(Sessions(io.BytesIO(text.encode()), *(columns or ("user", "item")), **options))


@pytest.mark.parametrize(
    "text",
    [
        "user,item\na,1\nb,2\na,3",
        "\ufeffsep=;\r\nOrders, by user\r\n\r\n User ;ITEM\r\na; 1\r\n;\r\n  \r\nb;2\r\na;3\r\n",
        'note,"user",item\n"two\nlines, ""quoted""",a,1\n5" disk,b,2\n,a,3\n',
        'note\tuser\titem\n"never closed\ta\t1\n"raw" text\tb\t2\nends"\ta\t3\n',
        'note\tuser\titem\n"a\ttab"\ta\t1\n\tb\t2\n\ta\t3\n',
        "user|item\ra|1\ruser|item\rb|2\ra|3\r",
        '[\n {"user": "a", "item": 1},\n {"user": "b", "item": 2},\n {"item": 3, "user": "a"}\n]',
    ],
)
def test_files_as_people_save_them_give_the_same_sessions(text):
    assert from_text(text) == [[1, 3], [2]]


def test_a_quoted_field_may_span_blocks():
    assert from_text(f'user,note,item\na,"{"a, line\n" * 300_000}",1\na,,2\n') == [[1, 2]]


def test_ids_in_text_are_integers_only_if_nothing_is_lost():
    assert from_text("a,007\na,7\n", 0, 1) == [["007", "7"]]


def test_missing_values_can_be_skipped():
    assert from_text("user,item\na,1\nNA,2\na,\na,3\n", missing="skip") == [[1, 3]]
    table = pd.DataFrame({"user": ["a", None, "a", "a"], "item": [1, 2, np.nan, 3]})
    (session,) = Sessions(table, "user", "item", missing="skip")
    assert session == [1, 3] and type(session[0]) is int


@pytest.mark.parametrize(
    "table, options, message",
    [
        ("name,item\na,1\n", {}, "no column 'user'; its columns are: 'name', 'item'"),
        ("user,item,item\na,1,2\n", {}, "2 columns named 'item'"),
        ('user,item\n"a\nb",1\n\n \nNULL,2\n', {}, r"line 6: column 'user' has a missing value \('NULL'\)"),
        ('user,item\n"a\nb",1\n\n \nb,2,3\n', {}, "line 6: expected 2 fields"),
        ('user,item\na,1\n"b,2\nc,3\n', {}, "line 3: a quoted field is not closed"),
        ("user,item\n", {}, "no events"),
        ("user,item,t\na,1,2026-01-01\na,1,01/02/2026\n", {"order": "t"}, "line 3: .*'01/02/2026'.*time_format="),
        ("user,item,t\na,1,5\n", {"order": "t", "gap": "5min"}, "holds numbers"),
        ("user,item,t\na,1,2026-01-01\n", {"order": "t", "gap": 5}, "give gap a unit"),
        ("user,item\na,1\n", {"gap": 5}, "need order="),
        ('{"user": 1, "item": 1}\n\n{"user": 1, "item": "x"}\n', {}, "line 3: column 'item' mixes types"),
        ('{"user": 1, "item": 1}\n{"user": 1}\n', {}, "line 2: column 'item' has a missing value"),
        ('{"user": 1, "item": 1}\n{"user": 1,\n', {}, "line 2: expected a JSON object"),
        (pd.DataFrame({"user": [1, 1], "item": [1, "x"]}), {}, "row 1: column 'item' mixes types"),
        ({"user": [1], "item": [[1, 2]]}, {}, "one id in each row"),
        ({"user": [1], "item": [1, 2]}, {}, "differ in length"),
        ([[1, 2]], {}, "not list"),
    ],
)
def test_a_bad_table_is_explained(table, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        Sessions(io.BytesIO(table.encode()) if isinstance(table, str) else table, "user", "item", **options)
