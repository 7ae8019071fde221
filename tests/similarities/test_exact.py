import unicodedata

import numpy as np
import pytest
from scripts_of_the_world import SENTENCES
from support import topic_sentences

from w2v_c.similarities import DocumentIndex

TEXTS = [" ".join(sentence) for sentence in topic_sentences(300, length=8)]


def ids(index, query, topn=10):
    return [hit.id for hit in index.search(query, topn)]


@pytest.mark.parametrize("method", ["lsi", "tfidf", "plsa", "lpi", "desm"])
@pytest.mark.parametrize("name", ["Spielberg", "Tom Hanks", "The Who", "Lord of the Rings"])
def test_documents_that_hold_a_name_come_first(method, name):
    decoy = " t1w1 ".join(name.split()[::-1] * 3) if " " in name else "t1w1 Spiel berg"
    holders = {f"holder {number}": f"{TEXTS[number]}, {name}. {TEXTS[-number]}" for number in range(5)}
    index = DocumentIndex(dict(enumerate(TEXTS + [decoy] * 9)) | holders, method)
    assert set(ids(index, name.lower(), 5)) == holders.keys()


def test_the_exact_score_follows_its_formula():
    random = np.random.default_rng(0)
    texts = [" ".join(random.choice(list("wxyz"), random.integers(12))) for _ in range(60)]
    plain, exact = (DocumentIndex(texts, "tfidf", exact_weight=weight) for weight in (0, 2))
    for query in ("w", "x x", "z w y", "y x y x z"):
        words = query.split()
        before, after = ({hit.id: hit.score for hit in index.search(query, 99)} for index in (plain, exact))
        for number, text in enumerate(texts):
            held = sum(f"{first} {second}" in text for first, second in zip(words, words[1:], strict=False))
            expected = 1 if query in text else held / max(len(words) - 1, 1) ** 2
            assert after.get(number, 0) - before.get(number, 0) == pytest.approx(2 * expected, abs=1e-5)


def test_lsi_scores_are_cosines_after_feedback():
    index, query = DocumentIndex(TEXTS, num_topics=8, exact_weight=0), "t1w1 t1w1 t2w2"
    bags = [index._tfidf[index.dictionary.doc2bow(text.split())] for text in [*TEXTS, query]]
    rows = np.array([[dict(bag).get(term, 0) for term in range(len(index.dictionary))] for bag in bags])

    def unit(vectors):
        return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)

    def scores(direction):
        return 0.1 * rows[:-1] @ rows[-1] + 0.9 * places[:-1] @ direction

    places = unit(rows @ index._space.model.get_topics().T)
    best = np.argsort(-scores(places[-1]))[:10]
    expected = scores(unit(places[-1] + 0.75 * unit(scores(places[-1])[best] @ places[best])))
    hits = index.search(query, 30)
    np.testing.assert_allclose([hit.score for hit in hits], expected[[hit.id for hit in hits]], atol=1e-4)


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_every_script_is_found_and_shown(form):
    filler = " ".join(TEXTS[:9])
    index = DocumentIndex(
        {script: unicodedata.normalize(form, f"{filler} {entry[0]} {filler}") for script, entry in SENTENCES.items()}
    )
    for script, (sentence, query, _) in SENTENCES.items():
        hit = index.search(query)[0]
        assert hit.id == script and hit.score >= 1
        marked = [hit.snippet[start:stop] for start, stop in index.matches(query, hit.snippet)]
        assert marked and all(part in unicodedata.normalize(form, sentence) for part in marked), script


def test_one_letter_of_an_unspaced_script_is_found_inside_pairs():
    index = DocumentIndex(["我的猫很可爱", "他有一只狗", "猫", "3月に猫"])
    assert set(ids(index, "猫")) == {0, 2, 3} and ids(index, "3月") == [3]
    assert index.matches("猫", "我的猫很可爱") == [(2, 3)] and index.matches("很可爱", "我的猫很可爱") == [(3, 6)]


@pytest.mark.parametrize("tokenizer", [None, str.split])
def test_the_snippet_is_the_passage_with_the_phrase(tokenizer):
    filler = "\n".join(TEXTS[:9])
    index = DocumentIndex([f"Hanks {filler} Tom {filler} with Tom\tHanks here {filler}", filler], tokenizer=tokenizer)
    snippet = index.search("tom hanks")[0].snippet
    assert " with Tom Hanks here " in snippet and 150 < len(snippet) <= 200
    assert set(snippet.split()) <= set(f"{filler} with Tom Hanks here".split())


def test_stop_words_are_marked_only_in_the_whole_phrase():
    assert DocumentIndex(TEXTS).matches("the matrix", "the film The Matrix") == [(9, 12), (13, 19)]


def by_slashes(text):
    return text.split("/")


def test_a_users_tokenizer_is_used_and_saved(tmp_path):
    DocumentIndex(["北京大学/，//C++", "北京/大学/，/C"], tokenizer=by_slashes).save(tmp_path / "index")
    index = DocumentIndex.load(tmp_path / "index")
    assert ids(index, "北京大学") == ids(index, "c++") == [0] and "，" not in index.dictionary.token2id
    with pytest.raises(TypeError, match="tokenizer returns is a str"):
        DocumentIndex(TEXTS, tokenizer=str.lower)


def test_a_series_keeps_its_labels(tmp_path):
    pandas = pytest.importorskip("pandas")
    for labels in [7, 3], ["x", "y"], pandas.date_range("2020-01-01", periods=2):
        DocumentIndex(pandas.Series(["red fox", "blue whale"], labels)).save(tmp_path / "index")
        assert ids(DocumentIndex.load(tmp_path / "index"), "whale") == [labels[1]]
    with pytest.raises(TypeError, match="id 3 is nan"):
        DocumentIndex(pandas.Series(["red fox", None], [7, 3]))
    with pytest.raises(TypeError, match="column"):
        DocumentIndex(pandas.DataFrame({"text": ["red fox"]}))


def test_replacing_and_removing_equal_building_anew(tmp_path):
    texts = dict(enumerate(TEXTS))
    DocumentIndex(texts | {0: "walrus t1w1", "gone": "walrus t1w2"}, "tfidf").save(tmp_path / "index")
    index = DocumentIndex.load(tmp_path / "index", mmap="r")
    assert len(index.search("walrus")) == 2
    index.add({0: TEXTS[0]}, replace=True)
    index.remove(["gone"])
    for query in ("t1w1 t1w2", TEXTS[0]):
        found, expected = (
            {hit.id: hit for hit in each.search(query, 999)} for each in (index, DocumentIndex(texts, "tfidf"))
        )
        assert found == {key: (key, pytest.approx(hit.score), hit.snippet) for key, hit in expected.items()}
    with pytest.warns(UserWarning, match="walrus"):
        assert index.search("walrus") == []
    with pytest.raises(KeyError, match="gone"):
        index.remove([1, "gone"])
    index.remove(texts)
    with pytest.warns(UserWarning, match="t1w1"):
        assert index.search("t1w1") == []
    index.add(["narwhal"])
    assert len(index) == len(ids(index, "narwhal")) == 1


@pytest.mark.parametrize("method", ["lsi", "tfidf", "plsa"])
def test_lone_letters_are_found_among_other_words(method):
    index = DocumentIndex(["猫が好きです", "その犬は大きい", "子猫と子犬がいる", "東京に行く", "雨の日"], method)
    assert ids(index, "猫 犬")[0] == 2
    assert set(ids(index, "猫 犬", 3)) == {0, 1, 2}
    assert set(ids(index, "東京 雨", 2)) == {3, 4}


def test_a_phrase_is_found_whose_lone_letter_is_also_in_one_of_its_pairs():
    texts = ["1日から3日", "3日 1日から"]
    plain, exact = (DocumentIndex(texts, "tfidf", exact_weight=weight).search(texts[0], 1)[0] for weight in (0, 1))
    assert exact.id == 0 and exact.score == pytest.approx(plain.score + 1)


def test_default_ids_skip_those_in_use():
    index = DocumentIndex({1: "cat", 2: "dog"})
    index.add(["bird"], replace=True)
    assert index.ids == [1, 2, 3]


def test_bare_vectors_and_a_bare_id_are_named(model):
    with pytest.raises(TypeError, match="whole Word2Vec"):
        DocumentIndex(TEXTS, "desm", model=model.wv)
    with pytest.raises(TypeError, match="list of ids"):
        DocumentIndex(["cat"]).remove(0)
