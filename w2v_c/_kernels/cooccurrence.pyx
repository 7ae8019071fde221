"""Counts which words stand near which, one word's row at a time."""

from libc.stdint cimport int32_t, int64_t

from .common cimport prefetch

import numpy as np


def occurrences(const int32_t[::1] ids, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t words):
    """Where each word is in ids[start:stop]: word i is at `places[starts[i]:starts[i + 1]]`."""
    starts_array = np.zeros(words + 2, np.int64)
    cdef int64_t[::1] starts = starts_array
    places_array = np.empty(stop - start, np.int32)
    cdef int32_t[::1] places = places_array
    cdef Py_ssize_t at
    with nogil:
        for at in range(start, stop):
            starts[ids[at] + 2] += ids[at] >= 0
        for at in range(words):
            starts[at + 2] += starts[at + 1]
        for at in range(start, stop):
            if ids[at] >= 0:
                places[starts[ids[at] + 1]] = at
                starts[ids[at] + 1] += 1
    return starts_array[:words + 1], places_array


def count_rows(const int32_t[::1] ids, const int64_t[::1] starts, const int32_t[::1] places,
               const double[::1] weights, Py_ssize_t first, Py_ssize_t last, double[::1] sums, Py_ssize_t capacity):
    """Rows `first` to `last` of the matrix, as unsorted CSR arrays of at most `capacity` entries.

    `weights[d - 1]`, which is above 0, is the weight of distance d. `sums` is zeroed scratch, a row long.
    """
    indptr_array, indices_array = np.zeros(last - first + 1, np.int64), np.empty(capacity + 1, np.int32)
    data_array = np.empty(capacity)
    cdef int64_t[::1] indptr = indptr_array
    cdef int32_t[::1] indices = indices_array
    cdef double[::1] data = data_array
    cdef Py_ssize_t word, entry, at, side, step, distance, count = 0, length = ids.shape[0]
    cdef int32_t other
    with nogil:
        for word in range(first, last):
            for entry in range(starts[word], starts[word + 1]):
                at = places[min(entry + 12, starts[last] - 1)]
                prefetch(&ids[max(at - 5, 0)])
                prefetch(&ids[min(at + 5, length - 1)])
                at = places[entry]
                for side in range(2):
                    step = 2 * side - 1
                    for distance in range(min(weights.shape[0], length - 1 - at if side else at)):
                        other = ids[at + step * (distance + 1)]
                        if other < 0:
                            break
                        indices[count] = other
                        count += sums[other] == 0
                        sums[other] += weights[distance]
            for entry in range(indptr[word - first], count):
                data[entry] = sums[indices[entry]]
                sums[indices[entry]] = 0
            indptr[word - first + 1] = count
    return data_array[:count].copy(), indices_array[:count].copy(), indptr_array


def arrange_entries(const int64_t[::1] indptr, const int32_t[::1] indices, const float[::1] values, int groups):
    """Sort a CSR matrix's entries into blocks by (row % groups, column % groups), a power of two.

    Returns where each block starts, and a row for each entry: its row, its column and its value's bits.
    """
    starts_array = np.zeros(groups * groups + 2, np.int64)
    entries_array = np.empty((indices.shape[0], 3), np.int32)
    cdef int64_t[::1] starts = starts_array
    cdef int32_t[:, ::1] entries = entries_array
    cdef Py_ssize_t row, entry, block, at
    with nogil:
        for row in range(indptr.shape[0] - 1):
            for entry in range(indptr[row], indptr[row + 1]):
                starts[(row & (groups - 1)) * groups + (indices[entry] & (groups - 1)) + 2] += 1
        for block in range(groups * groups):
            starts[block + 2] += starts[block + 1]
        for row in range(indptr.shape[0] - 1):
            for entry in range(indptr[row], indptr[row + 1]):
                block = (row & (groups - 1)) * groups + (indices[entry] & (groups - 1))
                at = starts[block + 1]
                entries[at, 0], entries[at, 1] = row, indices[entry]
                (<float*>&entries[at, 2])[0] = values[entry]
                starts[block + 1] += 1
    return starts_array[:groups * groups + 1], entries_array
