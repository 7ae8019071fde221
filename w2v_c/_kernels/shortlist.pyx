"""Keeps the best hundred or so of many scores. At that size, trimming a list now and then beats a heap."""

from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.string cimport memcpy

import numpy as np

cdef enum:
    RUN = 16  # scores that are compared at once


cdef inline int32_t flip_negative(int32_t bits) noexcept nogil:
    """Turn the bits of a float into an integer that sorts as the float does, or back."""
    return bits ^ ((bits >> 31) & 0x7fffffff)


cdef inline int64_t key_of(float score, int64_t index) noexcept nogil:
    """Pack both into one number, which is higher for a higher score and then for a lower index."""
    cdef int32_t bits
    memcpy(&bits, &score, 4)
    return flip_negative(bits) * (<int64_t>1 << 32) + <uint32_t>~index


cdef inline float score_of(int64_t key) noexcept nogil:
    cdef int32_t bits = flip_negative(<int32_t>(key >> 32))
    cdef float score
    memcpy(&score, &bits, 4)
    return score


cdef void select(int64_t* keys, Py_ssize_t size, Py_ssize_t place) noexcept nogil:
    """Put at `place` the key that belongs there in descending order, with the higher ones before it."""
    cdef Py_ssize_t low = 0, high = size - 1, higher, i
    cdef int64_t pivot, key
    while low < high:
        pivot = keys[(low + high) // 2]
        keys[(low + high) // 2] = keys[high]
        higher = low
        for i in range(low, high):  # always swapping leaves no branch to mispredict
            key = keys[i]
            keys[i] = keys[higher]
            keys[higher] = key
            higher += key > pivot
        keys[high] = keys[higher]
        keys[higher] = pivot
        if higher <= place:
            low = higher + 1
        if higher >= place:
            high = higher - 1


cdef class Shortlists:
    """For each query, the `count` highest scores above `floor`. Of equal scores, the lowest index wins."""

    cdef int64_t[:, ::1] keys
    cdef int64_t[::1] sizes
    cdef float[::1] floors
    cdef Py_ssize_t count

    def __init__(self, Py_ssize_t queries, Py_ssize_t count, float floor):
        self.keys = np.empty((queries, 2 * count + RUN), np.int64)
        self.sizes, self.floors, self.count = np.zeros(queries, np.int64), np.full(queries, floor, np.float32), count

    def add(self, const float[:, ::1] scores, int64_t first_index):
        """Take a row of scores for each query. Column 0 is item `first_index`."""
        cdef Py_ssize_t query, run, start, i, size, columns = scores.shape[1]
        cdef const float* line
        cdef int64_t* keys
        cdef float floor
        cdef int32_t places[RUN]
        cdef int passed
        with nogil:
            for query in range(scores.shape[0]):
                keys, size, floor = &self.keys[query, 0], self.sizes[query], self.floors[query]
                for run in range((columns + RUN - 1) // RUN):
                    start = run * RUN
                    line = &scores[query, start]
                    if start + RUN <= columns:
                        passed = 0
                        for i in range(RUN):
                            passed += line[i] > floor
                        if not passed:
                            continue
                    passed = 0
                    for i in range(min(<Py_ssize_t>RUN, columns - start)):
                        places[passed] = i
                        passed += line[i] > floor
                    for i in range(passed):
                        keys[size + i] = key_of(line[places[i]], first_index + start + places[i])
                    size += passed
                    if size >= 2 * self.count:
                        select(keys, size, self.count - 1)
                        size, floor = self.count, score_of(keys[self.count - 1])
                self.sizes[query], self.floors[query] = size, floor

    def ranking(self):
        """Return the scores and the indices, best first. Places that nothing reached hold NaN and -1."""
        keys = np.asarray(self.keys)
        keys[np.arange(keys.shape[1]) >= np.asarray(self.sizes)[:, None]] = np.iinfo(np.int64).min
        best = np.sort(keys)[:, :-self.count - 1:-1]
        bits = (best >> 32).astype(np.int32)
        return (bits ^ ((bits >> 31) & 0x7fffffff)).view(np.float32), ~best.astype(np.int32)
