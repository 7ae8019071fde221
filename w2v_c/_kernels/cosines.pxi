# Queries against many rows. Included once for each instruction set, after tiled.pxi and loops.pxi.

from .rows cimport aligned_zeros

import numpy as np


cdef inline void add_cosine_terms(const float** rows, const float* unit, Py_ssize_t offset, vec* sums, bint ragged,
                                  int count) noexcept nogil:
    cdef vec row, query = load(unit + offset, ragged, count)
    cdef int i
    for i in range(4):
        prefetch(rows[4 + i] + offset)
        row = vec_in_register(load(rows[i] + offset, ragged, count))
        sums[i] += row * query
        sums[4 + i] += row * row


def cosines(const float[:, ::1] vectors, const float[::1] unit, float[::1] out):
    """Each row's cosine with a unit vector, or 0 for a zero row.

    The pass is bound by memory, so measuring each row on the way is nearly free, and no stored
    norm can go stale. The four rows of a step come from the four quarters of the matrix: a core
    fetches four distant streams about a quarter faster than one.
    """
    cdef Py_ssize_t offset, start = 0, count = vectors.shape[0], size = vectors.shape[1]
    cdef Py_ssize_t quarter = (count + 3) // 4, ahead = 1 + 512 // max(size, 1)  # rows; about 2 KiB
    cdef const float* rows[8]  # four to score, and four to prefetch
    cdef vec sums[8]
    cdef float dots[LANES]
    cdef float squares[LANES]
    cdef int i, lane
    with nogil:
        while start < quarter:
            for i in range(4):
                rows[i] = &vectors[min(start + i * quarter, count - 1), 0]
                rows[4 + i] = &vectors[min(start + i * quarter + ahead, count - 1), 0]
                sums[i] = sums[4 + i] = vec_splat(0)
            offset = 0
            while offset + LANES <= size:
                add_cosine_terms(rows, &unit[0], offset, sums, False, 0)
                offset += LANES
            if offset < size:
                add_cosine_terms(rows, &unit[0], offset, sums, True, size - offset)
            vec_store(dots, vec_add_pairs(vec_add_pairs(sums[0], sums[1]), vec_add_pairs(sums[2], sums[3])))
            vec_store(squares, vec_add_pairs(vec_add_pairs(sums[4], sums[5]), vec_add_pairs(sums[6], sums[7])))
            for lane in range(4, LANES):
                dots[lane % 4] += dots[lane]
                squares[lane % 4] += squares[lane]
            for i in range(4):
                if start + i * quarter < count:
                    out[start + i * quarter] = dots[i] / sqrtf(squares[i]) if squares[i] != 0 else 0
            start += 1


cdef enum:
    WIDE = 3 * LANES  # rows in a panel
    TALL = REGISTERS // 4  # queries in a tile


cdef inline void pack_panel(const float* rows, Py_ssize_t count, Py_ssize_t size, float* panel) noexcept nogil:
    """Lay `count` rows on their side, scaled to length 1."""
    cdef Py_ssize_t row, i
    cdef float scale
    for row in range(count):
        scale = dot(rows + row * size, rows + row * size, size)
        scale = 1 / sqrtf(scale) if scale != 0 else 0
        for i in range(size):
            panel[i * WIDE + row] = scale * rows[row * size + i]


cdef inline void score_panel(const float* panel, const float** units, Py_ssize_t size, float** out) noexcept nogil:
    cdef vec sums[TALL][3]
    cdef vec columns[3]
    cdef vec unit
    cdef Py_ssize_t i
    cdef int query, part
    for query in range(TALL):
        for part in range(3):
            sums[query][part] = vec_splat(0)
    for i in range(size):
        for part in range(3):
            columns[part] = vec_in_register(vec_load(panel + i * WIDE + part * LANES))
        for query in range(TALL):
            unit = vec_splat(units[query][i])
            for part in range(3):
                sums[query][part] += unit * columns[part]
    for query in range(TALL):
        for part in range(3):
            vec_store(out[query] + part * LANES, sums[query][part])


def cosine_table(const float[:, ::1] vectors, const float[:, ::1] units):
    """The cosine of each of `units` with each row. Unlike BLAS, it stays on the caller's thread."""
    cdef Py_ssize_t count = vectors.shape[0], size = vectors.shape[1], queries = units.shape[0], first, query, start = 0
    result = np.empty((queries, (count + WIDE - 1) // WIDE * WIDE), np.float32)
    cdef float[:, ::1] table = result
    cdef float[::1] panel = aligned_zeros(size * WIDE)
    cdef const float* tile[TALL]
    cdef float* out[TALL]
    cdef int i
    with nogil:
        while start < count:
            pack_panel(&vectors[start, 0], min(count - start, <Py_ssize_t>WIDE), size, &panel[0])
            for first in range((queries + TALL - 1) // TALL):
                for i in range(TALL):
                    query = min(first * TALL + i, queries - 1)
                    tile[i], out[i] = &units[query, 0], &table[query, start]
                score_panel(&panel[0], tile, size, out)
            start += WIDE
    return np.ascontiguousarray(result[:, :count])
