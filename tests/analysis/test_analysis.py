import io
import itertools

import numpy as np
import pytest

from w2v_c import KeyedVectors, analysis


def test_clusters_are_the_topics(model):
    clusters = analysis.cluster_words(model.wv, 8)
    assert len({(word[:2], cluster) for word, cluster in clusters.items()}) == len(set(clusters.values())) == 8


def test_the_projector_files_line_up(model, tmp_path):
    model.wv["two\twords\n"] = np.ones(16)
    analysis.export_projector(model.wv, tmp_path)
    np.testing.assert_array_equal(np.loadtxt(tmp_path / "vectors.tsv", np.float32, delimiter="\t"), model.wv.vectors)
    assert (tmp_path / "metadata.tsv").read_text().splitlines() == [*model.wv.index_to_key[:-1], "two words"]


@pytest.mark.parametrize("method", ["pca", "tsne"])
def test_labels_on_a_map_do_not_overlap(model, method):
    pytest.importorskip("matplotlib")
    figure = analysis.plot_words(model.wv, ["t0w0", "t1w0", "t2w0"], neighbours=12, method=method)
    figure.draw_without_rendering()
    labels = figure.axes[0].texts
    assert len(labels) == 39 and len({(label.get_text()[:2], label.get_color()) for label in labels}) == 3
    assert not any(a.get_window_extent().overlaps(b.get_window_extent()) for a, b in itertools.combinations(labels, 2))


def test_a_word_that_looks_like_maths_stays_text(model):
    matplotlib = pytest.importorskip("matplotlib")
    model.wv["$x_1$"] = np.ones(16)
    words = ["$x_1$", "t0w0", "t1w0", "t1w1"]
    figures = [analysis.plot_words(model.wv, words), analysis.plot_dendrogram(model.wv, words)]
    for figure in [*figures, analysis.plot_analogies(model.wv, [words[:2], words[2:]])]:
        picture = io.StringIO()
        with matplotlib.rc_context({"svg.fonttype": "none"}):
            figure.savefig(picture, format="svg")
        assert ">$x_1$</text>" in picture.getvalue()


def test_the_loss_curve_is_the_history(model):
    pytest.importorskip("matplotlib")
    assert analysis.plot_loss(model).axes[0].lines[0].get_ydata().tolist() == model.loss_history


@pytest.mark.parametrize("function", ["plot_words", "plot_dendrogram", "plot_analogies", "cluster_words"])
def test_a_str_is_never_taken_for_its_letters(model, function):
    model.wv[["a", "b"]] = np.eye(2, 16)
    with pytest.raises(TypeError, match="is a str"):
        getattr(analysis, function)(model.wv, *[2] * (function == "cluster_words"), "ab")


def test_empty_places_are_left_out(tmp_path):
    wv = KeyedVectors(2, count=3)
    wv.add_vector("a", [1, 0])
    wv.add_vector("b", [0, 1])
    analysis.export_projector(wv, tmp_path)
    assert (tmp_path / "metadata.tsv").read_text() == "a\nb\n" and set(analysis.cluster_words(wv, 2)) == {"a", "b"}


def test_a_vector_with_nan_is_named(model, tmp_path):
    model.wv["broken"] = np.full(16, np.nan)
    for call in (lambda: analysis.cluster_words(model.wv, 2), lambda: analysis.export_projector(model.wv, tmp_path)):
        with pytest.raises(ValueError, match="'broken'"):
            call()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("function", ["plot_words", "plot_dendrogram", "plot_analogies"])
def test_a_picture_does_not_make_a_pixel_buffer_for_each_label(model, function, monkeypatch):
    renderer, made = pytest.importorskip("matplotlib.backends.backend_agg").RendererAgg, []
    original = renderer.__init__
    monkeypatch.setattr(renderer, "__init__", lambda self, *size: (made.append(size), original(self, *size))[1])
    words = model.wv.index_to_key[:40]
    figure = getattr(analysis, function)(model.wv, np.reshape(words, (-1, 2)) if "analog" in function else words)
    figure.savefig(io.BytesIO(), format="png")
    assert 1 <= len(made) <= 2
