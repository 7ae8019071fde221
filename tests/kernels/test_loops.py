from importlib import import_module

import numpy as np
import pytest
from scipy import sparse

from w2v_c import supported_kernels
from w2v_c._linalg.bags import csr_arrays


@pytest.fixture(params=supported_kernels())
def loops(request):
    return import_module(f"w2v_c._kernels.{request.param}")


@pytest.mark.parametrize("kernel", supported_kernels()[:-1])
@pytest.mark.parametrize("shape", [(1, 1), (7, 3), (8, 16), (13, 100)])
def test_cosines_match_numpy(kernel, shape):
    rows = np.random.default_rng(0).normal(size=shape).astype(np.float32)
    unit, out = rows[0] / np.linalg.norm(rows[0]), np.empty(len(rows), np.float32)
    import_module(f"w2v_c._kernels.{kernel}").cosines(rows, unit, out)
    np.testing.assert_allclose(out, rows @ unit / np.linalg.norm(rows, axis=1), atol=1e-6)


@pytest.mark.parametrize("kernel", supported_kernels()[:-1])
@pytest.mark.parametrize(("count", "size", "queries"), [(1, 1, 1), (7, 3, 9), (48, 16, 8), (101, 100, 21)])
def test_a_table_of_cosines_matches_numpy(kernel, count, size, queries):
    rows, units = np.split(np.random.default_rng(0).normal(size=(count + queries, size)).astype(np.float32), [count])
    table = import_module(f"w2v_c._kernels.{kernel}").cosine_table(rows, units)
    np.testing.assert_allclose(table, units @ rows.T / np.linalg.norm(rows, axis=1), atol=1e-5)


def test_sparse_products_match_scipy(loops):
    matrix = sparse.random(30, 20, 0.2, "csr", np.float32, 0)
    panel = np.random.default_rng(0).normal(size=(20, loops.PANEL_WIDTH))
    gram, product = np.zeros_like(panel), np.zeros((30, 30), np.float32)
    loops.add_gram_product(*csr_arrays(matrix), panel, gram)
    loops.add_sparse_product(*csr_arrays(matrix), *csr_arrays(matrix.T.tocsr()), product)
    np.testing.assert_allclose(gram, matrix.T @ (matrix @ panel), atol=1e-5)
    np.testing.assert_allclose(product, (matrix @ matrix.T).toarray(), atol=1e-5)


@pytest.mark.parametrize("size", [3, 37])
def test_glove_steps_match_numpy(loops, size):
    random = np.random.default_rng(0)
    pairs, counts = random.integers(0, 6, (80, 2)), random.uniform(0.2, 30, 80)
    vectors, biases = random.normal(0, 0.2, (2, 6, size)), random.normal(0, 0.2, (2, 6, 1))
    squares, bias_squares = np.ones_like(vectors), np.ones_like(biases)
    sides = np.concatenate([vectors, squares, biases, bias_squares], axis=2).astype(np.float32)
    entries = np.column_stack([pairs.astype(np.int32), np.log(counts).astype(np.float32).view(np.int32)])
    cost = loops.glove_pass(entries, *sides, np.log(10), 0.75, 0.05)
    expected_cost = 0
    for pair, count in zip(pairs, counts, strict=True):
        both = [0, 1], pair
        error = vectors[both][0] @ vectors[both][1] + biases[both].sum() - np.log(count)
        weight = min(count / 10, 1) ** 0.75
        expected_cost += weight * error**2 / 2
        steps = 0.05 * weight * error * vectors[both][::-1]
        vectors[both] -= steps / np.sqrt(squares[both])
        biases[both] -= weight * error / np.sqrt(bias_squares[both])
        squares[both] += steps**2
        bias_squares[both] += (weight * error) ** 2
    assert cost == pytest.approx(expected_cost, rel=1e-4)
    np.testing.assert_allclose(
        sides, np.concatenate([vectors, squares, biases, bias_squares], axis=2), atol=1e-4, rtol=1e-4
    )
