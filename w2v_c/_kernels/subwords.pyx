"""fastText's character n-grams: hashing them, and standing between their rows and a training kernel."""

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
        self.memory = aligned_zeros(2 * capacity * self.words.rows.stride), np.zeros(capacity, np.int32)
        self.means = <float*>address(self.memory[0], np.float32)
        self.composed = <int32_t*>address(self.memory[1], np.int32)
        return 0

    cdef void compose(self, const int32_t* words, Py_ssize_t count, Py_ssize_t readable, float** vectors,
                      float* masses) noexcept nogil:
        """Point `vectors` at the means for `words`. Those past `count`, up to `readable`, come next."""
        cdef Rows* ngrams = &self.ngrams.rows
        cdef Py_ssize_t at, place, i, size = ngrams.size, stride = ngrams.stride
        cdef int64_t entry, coming, coming_end
        cdef int32_t word, following
        cdef float* mean
        self.count = 0
        for at in range(count):
            word, following = words[at], words[min(at + 1, readable - 1)]
            prefetch(self.starts + words[min(at + 5, readable - 1)])
            prefetch(self.buckets + self.starts[words[min(at + 3, readable - 1)]])
            prefetch(self.buckets + self.starts[words[min(at + 3, readable - 1)] + 1])
            prefetch_row(peek_row(&self.words.rows, following), size)
            coming, coming_end = self.starts[following], self.starts[following + 1]
            masses[at] = 1 + self.starts[word + 1] - self.starts[word]
            place = self.recent[word % RECENT]
            if place >= self.count or self.composed[place] != word:
                place = self.recent[word % RECENT] = self.count
                self.composed[place] = word
                self.count += 1
                mean = self.means + 2 * place * stride
                memcpy(mean, peek_row(&self.words.rows, word), size * sizeof(float))
                for entry in range(self.starts[word], self.starts[word + 1]):
                    if coming < coming_end:
                        prefetch_row(peek_row(ngrams, self.buckets[coming]), size)
                        coming += 1
                    add_scaled(mean, 1, peek_row(ngrams, self.buckets[entry]), size)
                for i in range(size):
                    mean[i] *= 1 / masses[at]
                memcpy(mean + stride, mean, size * sizeof(float))
            for entry in range(coming, coming_end):
                prefetch_row(peek_row(ngrams, self.buckets[entry]), size)
            vectors[at] = self.means + 2 * place * stride

    cdef void spread(self) noexcept nogil:
        cdef Rows* ngrams = &self.ngrams.rows
        cdef Py_ssize_t place, size = ngrams.size
        cdef int64_t entry
        cdef int32_t word
        cdef float* change
        for place in range(self.count):
            word, change = self.composed[place], self.means + 2 * place * ngrams.stride
            add_scaled(change, -1, change + ngrams.stride, size)
            add_scaled(row_of(&self.words.rows, word), self.word_locks[word] if self.word_locks else 1,
                       change, size)
            for entry in range(self.starts[word], self.starts[word + 1]):
                add_scaled(row_of(ngrams, self.buckets[entry]),
                           self.ngram_locks[self.buckets[entry]] if self.ngram_locks else 1, change, size)
