import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scripts_of_the_world import SENTENCES

from w2v_c import KeyedVectors, Word2Vec
from w2v_c._text.forms import composed, folded
from w2v_c._text.splitting import ALPHANUMERIC, TERMS
from w2v_c.cli import main
from w2v_c.corpora import rawtext
from w2v_c.utils import deaccent, simple_preprocess, tokenize

seeded = settings(derandomize=True, database=None, deadline=None)


def terms(text):
    return [folded(word) for word in TERMS.words(text)]


@seeded
@given(st.text(st.characters(max_codepoint=127)), st.integers(0, 3), st.integers(0, 6))
def test_ascii_gives_the_tokens_of_gensims_pattern(text, shortest, longest):
    runs = re.findall(r"[^\W\d]+", text.lower())
    expected = [run for run in runs if shortest <= len(run) <= longest and run[0] != "_"]
    assert simple_preprocess(text, min_len=shortest, max_len=longest) == expected


@seeded
@given(st.text(st.characters(codec="utf-8") | st.sampled_from("a1_ \n\r東京กั\u0301\u200c")))
def test_words_spans_and_blocks_agree(text):
    words = ALPHANUMERIC.words(text)
    assert [text[start:stop] for start, stop in ALPHANUMERIC.spans(text, len(text))] == words
    lines = re.split("[\r\n]", ALPHANUMERIC.spaced(text))
    assert [line.split() for line in lines] == [ALPHANUMERIC.words(line) for line in re.split("[\r\n]", text)]


def test_every_decomposed_character_is_composed_again():
    for character in map(chr, range(0x30000)):
        parts = unicodedata.normalize("NFD", character)
        if parts != character:
            for text in character, parts, character + "\u0323\u11a8", "a" + parts:
                assert composed(text) == unicodedata.normalize("NFC", text)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("東京都のiPhone、猫", ["東京", "京都", "都の", "iPhone", "猫"]),
        ("ที่นี่ดี", ["ที่นี่", "นี่ดี"]),
        ("ＡＢＣ ❤\ufe0f \u200eword\u200e co\xadop a\u200bb", ["ＡＢＣ", "word", "coop", "a", "b"]),
        ("cafe\u0301 \u0301x \udc80y", ["café", "x", "y"]),
    ],
)
def test_pairs_marks_and_invisible_characters(text, tokens):
    assert list(tokenize(text)) == tokens


@pytest.mark.parametrize("script", SENTENCES)
def test_composed_and_decomposed_text_give_the_same_tokens(script):
    sentence, _, token = SENTENCES[script]
    decomposed = unicodedata.normalize("NFD", sentence)
    assert token in simple_preprocess(sentence) and simple_preprocess(decomposed) == simple_preprocess(sentence)
    assert terms(decomposed) == terms(sentence) == terms(sentence.upper())
    assert rawtext.without_punctuation(rawtext.lower(decomposed.encode())).decode().split() == simple_preprocess(
        sentence, min_len=1
    )


def test_every_script_trains_from_the_library_and_the_command_line(tmp_path):
    sentences, _, tokens = zip(*SENTENCES.values(), strict=True)
    model = Word2Vec([simple_preprocess(sentence) for sentence in sentences] * 5, vector_size=4, epochs=1)
    (tmp_path / "text").write_text("\n".join(sentences * 5))
    assert main(["train", f"{tmp_path}/text", "--lower", "--tokenize", "-size", "4", "-output", f"{tmp_path}/v"]) == 0
    for wv in model.wv, KeyedVectors.load_word2vec_format(tmp_path / "v"):
        assert set(tokens) <= wv.key_to_index.keys()


def test_search_folds_spellings_but_not_different_words():
    assert terms("Straße DİYARBAKIR Diyarbakır ﬁn Ærø ＡＢ１ a_b") == terms(
        "strasse diyarbakir diyarbakir fin aero ab1 a b"
    )
    for one, other in [("мой", "мои"), ("कल", "कुल"), ("かき", "がき"), ("ไม้", "ไม่")]:
        assert terms(one) != terms(other)


def test_removing_accents_spares_the_marks_that_spell_a_word():
    assert deaccent("Šéf ά ё हिन्दी が ที่") == "Sef α е हिन्दी が ที่"


def test_a_missing_text_is_named():
    with pytest.raises(TypeError, match="expected a text.*nan"):
        simple_preprocess(float("nan"))


def test_search_folds_cyrillic_stress_marks_and_yo_but_no_other_letter():
    assert terms("Москва\u0301 Ёлка е\u0308ж Йод и\u0306од Київ") == ["москва", "елка", "еж", "йод", "йод", "київ"]


@seeded
@given(st.lists(st.tuples(st.integers(1, 70), st.sampled_from([" ", ".\n", " " * 70])), max_size=30), st.booleans())
def test_the_span_of_a_run_of_words_is_that_of_a_pattern(pieces, is_ascii):
    text = "".join("a" * length + gap for length, gap in pieces) + ("z" if is_ascii else "é")
    words = list(re.finditer(r"\w+", text))
    for first, word in enumerate(words):
        assert TERMS.span(text, first, first) == word.span()
        assert TERMS.span(text, first, len(words) - 1) == (word.start(), len(text))
