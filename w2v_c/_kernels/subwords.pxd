from libc.stdint cimport int32_t, int64_t, uint32_t

from .rows cimport RowView


# The loops over a word's rows, which each kernel module builds for its own instruction set.
cdef struct RowLoops:
    void (*gather)(float* mean, float** rows, Py_ssize_t count, float** coming, Py_ssize_t coming_count,
                   Py_ssize_t size) noexcept nogil
    void (*scatter)(const float* change, float** rows, const float* scales, Py_ssize_t count,
                    Py_ssize_t size) noexcept nogil


cdef class Composer:
    cdef RowView words, ngrams
    cdef object plan, memory
    cdef const int64_t* starts
    cdef const uint32_t* buckets
    cdef const float* word_locks
    cdef const float* ngram_locks
    cdef float* means  # for each composed word, its mean as trained and then as composed
    cdef int32_t* composed
    cdef Py_ssize_t count
    cdef RowLoops loops
    cdef float** rows  # of one word, then of the next
    cdef float* scales
    cdef int32_t* places  # for each word of the vocabulary, where it was last put in `composed`

    cdef int reserve(self, Py_ssize_t capacity) except -1
    cdef Py_ssize_t find_rows(self, int32_t word, float** rows, bint to_write) noexcept nogil
    cdef void compose(self, const int32_t* words, Py_ssize_t count, Py_ssize_t readable, float** vectors,
                      float* masses) noexcept nogil
    cdef void spread(self) noexcept nogil
