# The loops that start the weights from the corpus: each word's vector becomes the mean of its neighbours'.

from libc.math cimport sqrtf
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from .common cimport SENTENCE_END, add_scaled, below, dot, prefetch_row, random_at
from .rows cimport part_of

import numpy as np


cdef enum:
    PAIR_BATCH = 512
    SEARCH_REACH = 32  # how far to look for neighbours, past unknown words and the word's own repeats


def sample_positions(const int32_t[::1] ids, Py_ssize_t start, Py_ssize_t stop, const uint32_t[::1] keep_below,
                     uint64_t seed):
    """Rows of (word, position) for a sample of ids[start:stop]. A word is taken at the rate in `keep_below`."""
    result = np.empty((stop - start + 1, 2), np.int32)
    cdef int32_t[:, ::1] chosen = result
    cdef Py_ssize_t at, count = 0
    with nogil:
        for at in range(start, stop):
            if ids[at] >= 0:
                chosen[count, 0], chosen[count, 1] = ids[at], at
                count += <uint32_t>random_at(seed, at) <= keep_below[ids[at]]
    return result[:count].copy()


cdef inline bint is_in_sentence(const int32_t[::1] ids, Py_ssize_t at) noexcept nogil:
    return 0 <= at < ids.shape[0] and ids[at] != SENTENCE_END


def add_neighbours(const int32_t[::1] ids, const int32_t[:, ::1] chosen, Py_ssize_t window, Py_ssize_t most,
                   const float[:, ::1] vectors, const float[::1] weights, float[:, ::1] sums, float[::1] totals,
                   uint32_t part, uint32_t parts):
    """For each chosen (word, position), add its `window` neighbours to each side to the word's sum, but not itself.

    Of a window wider than `most`, which is at most SEARCH_REACH, that many are taken, evenly spaced.
    A neighbour's vector is multiplied by its weight, which is added to the word's total. Each word
    belongs to one of `parts`, which may run at the same time; its sum does not depend on how many there are.
    """
    cdef int32_t pairs[PAIR_BATCH + 2 * SEARCH_REACH][2]
    cdef Py_ssize_t entry, at, other, found, reach, stride, i, count = 0, size = vectors.shape[1]
    cdef int32_t word, neighbour
    cdef int direction
    with nogil:
        for entry in range(chosen.shape[0]):
            word, at = chosen[entry, 0], chosen[entry, 1]
            if part_of(word, parts) == part:
                for direction in range(-1, 2, 2):
                    found, reach, stride, i = 0, SEARCH_REACH, 1, 1
                    if window > most:
                        reach = 0
                        while reach < window and is_in_sentence(ids, at + direction * (reach + 1)):
                            reach += 1
                        stride = max((reach + most - 1) // most, 1)
                        i += below(<uint32_t>random_at(0, at), stride)
                    while found < min(window, most) and i <= reach:
                        other = at + direction * i
                        i += stride
                        if not is_in_sentence(ids, other):
                            break
                        if ids[other] >= 0 and ids[other] != word:
                            pairs[count][0], pairs[count][1] = word, ids[other]
                            count += 1
                            found += 1
            if count >= PAIR_BATCH or entry == chosen.shape[0] - 1:
                for i in range(count):
                    word, neighbour = pairs[min(i + 16, count - 1)][0], pairs[min(i + 16, count - 1)][1]
                    prefetch_row(&vectors[neighbour, 0], size)
                    if word != pairs[min(i + 15, count - 1)][0]:
                        prefetch_row(&sums[word, 0], size)
                    word, neighbour = pairs[i][0], pairs[i][1]
                    add_scaled(&sums[word, 0], weights[neighbour], &vectors[neighbour, 0], size)
                    totals[word] += weights[neighbour]
                count = 0


def centre_and_normalise(float[:, ::1] sums, const float[::1] totals, const float[::1] mean, float[:, ::1] out):
    """Each row of `out` is sums / total - mean at length 1, or zero where nothing was summed. Clears `sums`."""
    cdef Py_ssize_t row, i, size = sums.shape[1]
    cdef float length
    cdef float* line
    with nogil:
        for row in range(sums.shape[0]):
            line = &sums[row, 0]
            add_scaled(line, -totals[row], &mean[0], size)
            length = sqrtf(dot(line, line, size))
            length = 1 / length if length > 0 else 0
            for i in range(size):
                out[row, i] = line[i] * length
            for i in range(size):
                line[i] = 0


def add_to_owned_rows(const int64_t[::1] starts, const int32_t[::1] rows, const float[::1] scales,
                      const float[:, ::1] vectors, float[:, :] matrix, uint32_t part, uint32_t parts):
    """Add each word's vector to the rows of `matrix` that it has, rows[starts[word]:starts[word + 1]], times a scale.

    Each row of `matrix` belongs to one of `parts`, which may run at the same time.
    """
    cdef Py_ssize_t word, entry
    with nogil:
        for word in range(vectors.shape[0]):
            for entry in range(starts[word], starts[word + 1]):
                if part_of(rows[entry], parts) == part:
                    add_scaled(&matrix[rows[entry], 0], scales[entry], &vectors[word, 0], vectors.shape[1])
