import csv
import io
import re
import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.distance import cosine

from w2v_c import KeyedVectors
from w2v_c._vectors.evaluation_files import read_pairs, read_questions

PAIRS = [("cat", "dog", 8.5), ("cat", "car", 2.25), ("dog", "tax", 1.0), ("car", "tax", 4.5), ("cat", "tax", 0.5)]
CLEAN = "".join(f"{first}\t{second}\t{rating}\n" for first, second, rating in PAIRS)
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)


def vectors(keys=("cat", "dog", "car", "tax", "word", "score")):
    wv = KeyedVectors(6)
    wv.add_vectors(keys, np.random.default_rng(0).normal(size=(len(keys), 6)))
    return wv


def file_of(text):
    return io.BytesIO(text.encode())


def assert_scores(wv, text, pairs, **options):
    pearson, _, unknown = wv.evaluate_word_pairs(file_of(text), **options)
    similarities = [1 - cosine(wv[first], wv[second]) for first, second, _ in pairs]
    assert pearson[0] == pytest.approx(stats.pearsonr([pair[2] for pair in pairs], similarities)[0], abs=1e-5)
    assert unknown == 0


@pytest.mark.parametrize(
    ("text", "delimiter"),
    [
        (CLEAN.replace(".", ","), "\t"),
        (CLEAN.replace(".", ",").replace("\t", ";"), ";"),
        (re.sub(r"[^\t\n]+", r'"\g<0>"', CLEAN), "\t"),
        (re.sub(r"[^\t\n]+", r'"\g<0>"', CLEAN.replace(".", ",")).replace("\t", ","), ","),
        (re.sub(r"[^\t\n]+", r' "\g<0>" ', CLEAN), "\t"),
        ("\ufeff" + CLEAN.replace("\n", "\t\t\r\n\r\n"), "\t"),
        (CLEAN.upper(), "\t"),
        (CLEAN.replace("\t", " :: "), "::"),
        (CLEAN.replace("\t", "   "), " "),
        (CLEAN.replace("\tdog", "  dog"), None),
        ("Ratings of 2024\n\n" + CLEAN, "\t"),
        ("Ratings for 2024\t\t\nexported\t2024-01-02\nword\tword\tscore\n" + CLEAN, "\t"),
        ("Wort 1\tWort 2\tUrteil\n" + CLEAN, "\t"),
        ("w1\tw2\tSimLex999\n" + CLEAN.replace("\ndog", "\nw1\tw2\tSimLex999\ndog"), "\t"),
        ("score\tword1\tword2\n" + re.sub(r"(.*)\t(.*)", r"\2\t\1", CLEAN), "\t"),
        ("\tword1\tword2\tPOS\tSimLex999\tSD(SimLex)\n" + re.sub(r"(.*)\t(.*)", r"0\t\1\tN\t\2\t1.5", CLEAN), "\t"),
        ("# cat\tcar\t9\n#cat\tcar\t9\n" + CLEAN + "  # the end", "\t"),
    ],
)
def test_pairs_as_people_save_them_score_as_clean_ones(text, delimiter):
    assert_scores(vectors(), text, PAIRS, delimiter=delimiter)


@pytest.mark.parametrize("before", ["", "word\tword\tscore\n", "word1\tword2\tscore\n", CLEAN])
@pytest.mark.parametrize(
    "line",
    [
        *(f"cat\tdog\t{rating}" for rating in ("n/a", "NA", "#N/A", "nan", "inf", "?", "-", "", "high", "8/10", "1_0")),
        *("new\tunseen\tn/a", "cat\t\t3", "\tdog\t3", "cat\tdog\t3\t4", "cat dog 3", "cat,dog,3", "cat dog\t3"),
        *("cat\tdog 3", "cat\tunseen\t", "cat\tunseen\thigh"),
    ],
)
def test_a_damaged_pair_is_an_error_that_names_its_line(before, line):
    with pytest.raises(ValueError, match=f"line {before.count('\n') + 1}:"):
        vectors().evaluate_word_pairs(file_of(f"{before}{line}\n{CLEAN}"))


def test_another_delimiter_is_named():
    with pytest.raises(ValueError, match="is the delimiter ';'"):
        vectors().evaluate_word_pairs(file_of("word;word;score\n" + CLEAN.replace("\t", ";")))


def test_a_comma_that_could_mark_thousands_is_an_error_unless_another_settles_it():
    text = "cat\tdog\t1,250\ncat\tcar\t900\ndog\ttax\t3\n"
    with pytest.raises(ValueError, match="line 1: the comma"):
        vectors().evaluate_word_pairs(file_of(text))
    assert read_pairs(file_of(text + "car\ttax\t0,125"), "\t", "utf8", bool)[0] == ("cat", "dog", 1.25)


def test_hashtags_and_quote_marks_can_be_words():
    pairs = [("#cat", "dog", 3), ('"', "dog", 1), ('5"', "#cat", 2), ("dog", '"tis', 7)]
    text = "".join("\t".join(map(str, pair)) + "\n" for pair in pairs)
    assert_scores(vectors(["#cat", "dog", '"', '5"', '"tis']), text, pairs)


@pytest.mark.parametrize(("common", "rare"), [("masse", "maße"), ("sir", "sır"), ("polish", "Polish"), ("ﬁn", "fin")])
def test_the_exact_key_wins(common, rare):
    wv = vectors([common, "a", "b", "c", rare])
    pairs = [(rare, "a", 1), (common, "a", 5), (rare, "b", 2), ("c", common, 9)]
    assert_scores(wv, "".join("\t".join(map(str, pair)) + "\n" for pair in pairs), pairs)
    wv[["answer", "decoy"]] = [wv.get_mean_vector(["a", "b", word], [-1, 1, 1]) for word in (rare, common)]
    assert wv.evaluate_word_analogies(file_of(f": s\na b {rare} answer"))[0] == 1
    assert wv.evaluate_word_analogies(file_of(f": s\na b {common} answer"))[0] == 0


@pytest.mark.parametrize(
    ("answer", "expected", "score"), [("masse", "maße", 0), ("sır", "sir", 0), ("rome", "Rome", 1)]
)
def test_an_answer_is_right_in_another_case_but_not_another_spelling(answer, expected, score):
    wv = vectors(["a", "b", "c", expected])
    wv[answer] = wv.get_mean_vector(["a", "b", "c"], [-1, 1, 1])
    assert wv.evaluate_word_analogies(file_of(f": s\na b c {expected}"))[0] == score


def test_a_word_falls_back_only_on_another_case_of_itself():
    wv = vectors(["masse", "straße", "café", "Rome", 7])
    text = f"STRASSE\trome\t1\n{unicodedata.normalize('NFD', 'Café')}\t7\t2\nMasse\t7\t4\n"
    assert_scores(wv, text, [("straße", "Rome", 1), ("café", 7, 2), ("masse", 7, 4)])
    assert wv.evaluate_word_pairs(file_of(text + "maße\t7\t3"))[2] == 25


def test_an_empty_place_is_not_the_word_none():
    wv = KeyedVectors(2, count=4)
    for key, vector in {"a": [1, 0], "b": [1, 1], "c": [-1, 2]}.items():
        wv.add_vector(key, vector)
    assert wv.evaluate_word_pairs(file_of("a\tb\t1\na\tc\t2\nb\tc\t3\na\tnone\t3"))[2] == 25


QUESTIONS = ": first\ncat dog car tax\ndog cat tax car\n: second part\ncar tax cat dog\n"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + QUESTIONS.replace("\n", " \r\n\r\n").replace("cat ", "cat\t"),
        re.sub(r"\b(cat|dog|car|tax)\b", r'"\1"', QUESTIONS),
        "Some analogies\n# made by hand\n" + QUESTIONS.replace(": ", ":") + "#dog cat car tax",
    ],
)
def test_questions_as_people_save_them_score_as_clean_ones(text):
    found, clean = (vectors().evaluate_word_analogies(file_of(each), dummy4unknown=True) for each in (text, QUESTIONS))
    assert found == clean and sum(len(clean[1][-1][kind]) for kind in ("correct", "incorrect")) == 3


@pytest.mark.parametrize("line", ["cat dog car", "cat dog car tax word", "cat,dog,car,tax"])
def test_a_damaged_question_is_an_error_that_names_its_line(line):
    with pytest.raises(ValueError, match="line 6:"):
        vectors().evaluate_word_analogies(file_of(QUESTIONS + line))


def test_questions_can_be_in_another_encoding():
    wv = vectors(["é", "b", "c", "d"])
    assert wv.evaluate_word_analogies(io.BytesIO(": s\né b c d".encode("cp1252")), encoding="cp1252")[0] == 1


letters = st.characters(categories=["L", "N", "P", "S"])
words = st.text(letters | st.sampled_from('",;# '), min_size=1, max_size=6).filter(
    lambda word: word == word.strip() and not word.startswith("# ")
)


@seeded
@given(
    pairs=st.lists(st.tuples(words, words, st.floats(allow_nan=False, allow_infinity=False)), min_size=1, max_size=5),
    delimiter=st.sampled_from("\t,;|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    header=st.booleans(),
)
def test_what_csv_writes_is_read_back(pairs, delimiter, quoting, line_end, header):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator=line_end)
    writer.writerows([("Word 1", "Word 2", "Human (mean)")] * header + pairs)
    assert read_pairs(file_of(text.getvalue()), delimiter, "utf8", lambda word: True) == pairs


tokens = st.text(letters, min_size=1, max_size=5).filter(lambda word: word not in (":", "#") and word[0] != '"')


@seeded
@given(
    st.lists(st.lists(st.tuples(*[tokens] * 4), min_size=1, max_size=3), min_size=1, max_size=3), st.sampled_from(" \t")
)
def test_written_questions_are_read_back(groups, space):
    sections = [(f"part {number}", group) for number, group in enumerate(groups)]
    text = "".join(f": {name}\n" + "".join(space.join(each) + "\n" for each in group) for name, group in sections)
    assert read_questions(file_of(text), "utf8", lambda word: True) == sections


@seeded
@given(st.lists(st.text('ab"\t ,.;:-1n/', max_size=12), max_size=4))
def test_below_the_first_row_every_line_is_read_or_named(lines):
    filled = [line for line in lines if line.strip('" \t')]
    for first, count in [
        ("a\tb\t1", lambda file: len(read_pairs(file, "\t", "utf8", bool))),
        (": s\na b a b", lambda file: sum(1 + len(group) for _, group in read_questions(file, "utf8", bool)) - 1),
    ]:
        try:
            found = count(file_of("\n".join([first, *filled])))
        except ValueError as error:
            assert re.search(r"line \d+:", str(error))
        else:
            assert found == 1 + len(filled)
