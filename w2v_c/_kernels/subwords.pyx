"""fastText's character n-grams: their hashes, and the means of their rows that a kernel trains."""

from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport memcpy

from .common cimport add_scaled, prefetch, prefetch_row
from .rows cimport Rows, RowView, address, aligned_zeros, peek_row, row_of

import numpy as np


cdef Py_ssize_t hash_ngrams(const uint8_t* word, Py_ssize_t length, Py_ssize_t shortest, Py_ssize_t longest,
                            uint32_t buckets, uint32_t* out) noexcept nogil:
    """Count the n-grams of the UTF-8 `word`, which has its < and >, and write their buckets to `out`."""
    cdef Py_ssize_t start, end, characters, count = 0
    cdef uint32_t state
    for start in range(length):
        if word[start] & 0xC0 == 0x80:
            continue
        state, end, characters = 2166136261U, start, 0
        while end < length and characters < longest:
            # FNV-1a, but on signed bytes, as fastText has it.
            state = (state ^ <uint32_t><int8_t>word[end]) * 16777619U
            end += 1
            if end == length or word[end] & 0xC0 != 0x80:
                characters += 1
                if characters >= shortest and not (characters == 1 and (start == 0 or end == length)):
                    if out != NULL:
                        out[count] = state % buckets
                    count += 1
    return count


def ngram_buckets(list words, Py_ssize_t shortest, Py_ssize_t longest, uint32_t buckets):
    """The n-grams of `words`, which are bytes: word i has `rows[starts[i]:starts[i + 1]]`."""
    cdef bytes word
    cdef Py_ssize_t i
    cdef list marked = [b"" if word == b"</s>" else b"<" + word + b">" for word in words]  # as fastText does
    starts_array = np.zeros(len(words) + 1, np.int64)
    cdef int64_t[::1] starts = starts_array
    if buckets == 0:
        return starts_array, np.zeros(0, np.uint32)
    for i, word in enumerate(marked):
        starts[i + 1] = starts[i] + hash_ngrams(word, len(word), shortest, longest, buckets, NULL)
    rows = np.empty(starts[len(words)], np.uint32)
    cdef uint32_t* out = <uint32_t*>address(rows, np.uint32)
    for i, word in enumerate(marked):
        hash_ngrams(word, len(word), shortest, longest, buckets, out + starts[i])
    return starts_array, rows


def mean_rows(const float[:, ::1] words, const float[:, ::1] ngrams, const int64_t[::1] starts,
              const uint32_t[::1] rows, float[:, ::1] out):
    """Each word's vector: the mean of its own row and those of its n-grams."""
    cdef Py_ssize_t word, entry, i, size = out.shape[1]
    with nogil:
        for word in range(out.shape[0]):
            memcpy(&out[word, 0], &words[word, 0], size * sizeof(float))
            for entry in range(starts[word], starts[word + 1]):
                prefetch_row(&ngrams[rows[min(entry + 8, rows.shape[0] - 1)], 0], size)
                add_scaled(&out[word, 0], 1, &ngrams[rows[entry], 0], size)
            for i in range(size):
                out[word, i] /= 1 + starts[word + 1] - starts[word]


cdef class Composer:
    """Gives a kernel each word as the mean of its rows, then adds the mean's whole change to each row."""

    def __init__(self, RowView words, RowView ngrams, plan):
        self.words, self.ngrams, self.plan = words, ngrams, plan
        self.starts = <const int64_t*>address(plan.ngram_starts, np.int64)
        self.buckets = <const uint32_t*>address(plan.ngram_rows, np.uint32)
        self.word_locks = <const float*>address(plan.locks, np.float32)
        self.ngram_locks = <const float*>address(plan.ngram_locks, np.float32)

    cdef int reserve(self, Py_ssize_t capacity) except -1:
        most = 1 + np.diff(self.plan.ngram_starts).max()
        self.memory = (aligned_zeros(2 * capacity * self.words.rows.stride), np.zeros(capacity, np.int32),
                       np.zeros(2 * most, np.uintp), np.ones(most, np.float32),
                       np.zeros(len(self.plan.keep_below), np.int32))
        self.means = <float*>address(self.memory[0], np.float32)
        self.composed = <int32_t*>address(self.memory[1], np.int32)
        self.rows = <float**>address(self.memory[2], np.uintp)
        self.scales = <float*>address(self.memory[3], np.float32)
        self.places = <int32_t*>address(self.memory[4], np.int32)
        return 0

    cdef Py_ssize_t find_rows(self, int32_t word, float** rows, bint to_write) noexcept nogil:
        cdef const uint32_t* buckets = self.buckets + self.starts[word]
        cdef Py_ssize_t i, count = self.starts[word + 1] - self.starts[word]
        cdef Rows* ngrams = &self.ngrams.rows
        rows[0] = row_of(&self.words.rows, word) if to_write else peek_row(&self.words.rows, word)
        for i in range(count):
            rows[1 + i] = row_of(ngrams, buckets[i]) if to_write else peek_row(ngrams, buckets[i])
        return 1 + count

    cdef void compose(self, const int32_t* words, Py_ssize_t count, Py_ssize_t readable, float** vectors,
                      float* masses) noexcept nogil:
        """Point `vectors` at the means for `words`. Those past `count`, up to `readable`, come next."""
        cdef Py_ssize_t at, place, own, coming, size = self.ngrams.rows.size, stride = self.ngrams.rows.stride
        cdef int32_t word
        cdef float* mean
        self.count = 0
        for at in range(count):
            word = words[at]
            prefetch(self.starts + words[min(at + 6, readable - 1)])
            prefetch(self.buckets + self.starts[words[min(at + 4, readable - 1)]])
            prefetch(self.buckets + self.starts[words[min(at + 4, readable - 1)] + 1])
            masses[at] = 1 + self.starts[word + 1] - self.starts[word]
            place = self.places[word]
            if place >= self.count or self.composed[place] != word:
                place = self.places[word] = self.count
                self.composed[place] = word
                self.count += 1
                mean = self.means + 2 * place * stride
                own = self.find_rows(word, self.rows, False)
                coming = self.find_rows(words[min(at + 2, readable - 1)], self.rows + own, False)
                self.loops.gather(mean, self.rows, own, self.rows + own, coming, size)
                memcpy(mean + stride, mean, size * sizeof(float))
            vectors[at] = self.means + 2 * place * stride

    cdef void spread(self) noexcept nogil:
        cdef Py_ssize_t place, own, i, size = self.ngrams.rows.size, stride = self.ngrams.rows.stride
        cdef int32_t word
        cdef float* change
        for place in range(self.count):
            word, change = self.composed[place], self.means + 2 * place * stride
            add_scaled(change, -1, change + stride, size)
            own = self.find_rows(word, self.rows, True)
            if self.word_locks != NULL:
                self.scales[0] = self.word_locks[word]
            for i in range(1, own if self.ngram_locks != NULL else 0):
                self.scales[i] = self.ngram_locks[self.buckets[self.starts[word] + i - 1]]
            self.loops.scatter(change, self.rows, self.scales, own, size)
