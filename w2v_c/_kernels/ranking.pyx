"""The inner loops of neighbour search."""

from cpython.buffer cimport PyBUF_C_CONTIGUOUS, PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.math cimport INFINITY, sqrtf
from libc.stdint cimport int64_t

import numpy as np

cdef object empty = np.empty, FLOAT32 = np.dtype(np.float32)


cdef void scale_row(const float* row, Py_ssize_t size, float* out) noexcept nogil:
    cdef float squares[16]  # independent sums, which the compiler may keep in vector registers
    cdef float length = 0
    cdef Py_ssize_t start, i
    for i in range(16):
        squares[i] = 0
    for start in range(0, size - 15, 16):
        for i in range(16):
            squares[i] += row[start + i] * row[start + i]
    for i in range(size - size % 16, size):
        length += row[i] * row[i]
    for i in range(4):
        length += (squares[i] + squares[4 + i]) + (squares[8 + i] + squares[12 + i])
    length = sqrtf(length) if length != 0 else 1
    for i in range(size):
        out[i] = row[i] / length


def unit_float_rows(rows):
    """Return a vector, or the rows of a matrix, scaled to length 1; None unless it is contiguous float32."""
    # Plain buffers, because setting up two memoryviews takes longer than scaling a vector.
    cdef Py_buffer source, target
    cdef Py_ssize_t row, size
    if rows.dtype != FLOAT32 or not rows.flags.c_contiguous or not rows.ndim:
        return None
    result = empty(rows.shape, FLOAT32)
    PyObject_GetBuffer(rows, &source, PyBUF_C_CONTIGUOUS)
    try:
        PyObject_GetBuffer(result, &target, PyBUF_C_CONTIGUOUS | PyBUF_WRITABLE)
        size = source.shape[source.ndim - 1]
        with nogil:
            for row in range(source.len // source.itemsize // size if size else 0):
                scale_row(<float*>source.buf + row * size, size, <float*>target.buf + row * size)
        PyBuffer_Release(&target)
    finally:
        PyBuffer_Release(&source)
    return result


cdef inline bint is_worse(float score, int64_t index, float other_score, int64_t other) noexcept nogil:
    return score < other_score or (score == other_score and index > other)


cdef void replace_worst(float* scores, int64_t* indices, Py_ssize_t size, float score,
                        int64_t index) noexcept nogil:
    cdef Py_ssize_t at = 0, child = 1
    while child < size:
        if child + 1 < size and is_worse(scores[child + 1], indices[child + 1], scores[child], indices[child]):
            child += 1
        if not is_worse(scores[child], indices[child], score, index):
            break
        scores[at], indices[at] = scores[child], indices[child]
        at, child = child, 2 * child + 1
    scores[at], indices[at] = score, index


cdef void keep_line(const float* line, Py_ssize_t columns, int64_t first_index, float* best, int64_t* indices,
                    Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t column, start = 0
    cdef float worst
    cdef int better
    while start < columns:
        worst, better = best[0], 1
        if start + 64 <= columns and worst != -INFINITY:
            # Nearly every run holds nothing better, and this count vectorises.
            better = 0
            for column in range(64):
                better += line[start + column] > worst
        if better:
            for column in range(start, min(start + 64, columns)):
                if line[column] > best[0]:
                    replace_worst(best, indices, size, line[column], first_index + column)
        start += 64


def best_places(const float[::1] scores, Py_ssize_t count):
    """Return the `count` best (place, score) pairs, best first. NaN is left out; of equal scores, the first wins."""
    cdef Py_ssize_t size
    count = min(count, scores.shape[0])
    if count < 1:
        return []
    cdef int64_t* places = <int64_t*>PyMem_Malloc(count * (sizeof(int64_t) + sizeof(float)))
    if places == NULL:
        raise MemoryError
    cdef float* best = <float*>(places + count)
    try:
        for size in range(count):
            best[size], places[size] = -INFINITY, -1
        keep_line(&scores[0], scores.shape[0], 0, best, places, count)
        pairs = []
        for size in range(count - 1, -1, -1):  # take the worst off the heap, until it is empty
            if places[0] >= 0:
                pairs.append((places[0], best[0]))
            replace_worst(best, places, size, best[size], places[size])
        pairs.reverse()
        return pairs
    finally:
        PyMem_Free(places)


def keep_best(const float[:, ::1] scores, int64_t first_index, float[:, ::1] best, int64_t[:, ::1] indices):
    """Merge a block of scores, whose column 0 is item `first_index`, into each row's best so far.

    `best` and `indices` are heaps with the worst on top; they start as -inf and -1. Of equal
    scores, the lowest index wins.
    """
    cdef Py_ssize_t row
    with nogil:
        for row in range(scores.shape[0]):
            keep_line(&scores[row, 0], scores.shape[1], first_index, &best[row, 0], &indices[row, 0],
                      best.shape[1])


def keep_best_analogies(const float[:, ::1] scores, int64_t first_index, float[:, ::1] best,
                        int64_t[:, ::1] indices, const int64_t[:, ::1] questions, bint multiply):
    """`keep_best` for questions (a, b, c), which name rows of cosines to combine as b - a + c or b * c / a."""
    cdef Py_ssize_t row, column, columns = scores.shape[1]
    cdef float[::1] scratch = np.empty(columns, np.float32)
    cdef float* line = &scratch[0]
    cdef const float* a
    cdef const float* b
    cdef const float* c
    cdef float one = 1, guard = 2e-6
    with nogil:
        for row in range(questions.shape[0]):
            a = &scores[questions[row, 0], 0]
            b = &scores[questions[row, 1], 0]
            c = &scores[questions[row, 2], 0]
            if multiply:
                for column in range(columns):
                    line[column] = (one + b[column]) * (one + c[column]) / (one + a[column] + guard)
            else:
                for column in range(columns):
                    line[column] = b[column] - a[column] + c[column]
            keep_line(line, columns, first_index, &best[row, 0], &indices[row, 0], best.shape[1])
