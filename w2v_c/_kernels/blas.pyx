"""The C tool's update: one pair of vectors at a time, through BLAS `sdot` and `saxpy`."""

cimport cython
from libc.math cimport exp, fabsf, log1p
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset
from scipy.linalg.cython_blas cimport saxpy, sdot

from .common cimport prefetch_row
from .kernel cimport Chunk, Kernel, context_mass, lock_of, tag_count, tag_lock_of, tag_of, take_noise
from .rows cimport peek_row, row_of

include "loops.pxi"
include "means.pxi"
include "neighbours.pxi"


cdef enum:
    STEPS_PER_UNIT = 64
    TABLE_STEPS = 16 * STEPS_PER_UNIT
    NEGATIVES_AHEAD = 6

# sigmoid(-x) and log(1 + exp(-x)) for x from 0 to 16, to be interpolated.
cdef float SIGMOID_TAIL[TABLE_STEPS + 2]
cdef float SOFTPLUS_TAIL[TABLE_STEPS + 2]
for step in range(TABLE_STEPS):
    SIGMOID_TAIL[step] = 1 / (1 + exp(<double>step / STEPS_PER_UNIT))
    SOFTPLUS_TAIL[step] = log1p(exp(-<double>step / STEPS_PER_UNIT))


cdef inline float interpolate(const float* table, float x) noexcept nogil:
    cdef float place = x * STEPS_PER_UNIT
    if not place < TABLE_STEPS:  # also catches NaN
        return 0
    cdef int step = <int>place
    return table[step] + (place - step) * (table[step + 1] - table[step])


cdef inline void axpy(int size, float scale, float* source, float* target) noexcept nogil:
    cdef int one = 1
    saxpy(&size, &scale, source, &one, target, &one)


@cython.final
cdef class BlasKernel(Kernel):
    cdef float* hidden
    cdef float* error
    cdef float alpha

    def __init__(self, plan):
        super().__init__(plan)
        attach_subword_loops(self)
        self.hidden = self.allocate(self.hidden_stride)
        self.error = self.allocate(self.hidden_stride)

    cdef void add_row(self, float* target, float scale, float* source) noexcept nogil:
        axpy(self.size, scale, source, target)

    cdef inline void decide(self, float* hidden, float* output, int label) noexcept nogil:
        """One step of logistic regression: move `output` now, and add `hidden`'s move to the error."""
        cdef int size = self.hidden_size, one = 1
        cdef float score = sdot(&size, hidden, &one, output, &one)
        cdef float margin = fabsf(score)
        cdef float sign = 2 * (score > 0) - 1
        cdef float sigmoid = 0.5 + sign * (0.5 - interpolate(SIGMOID_TAIL, margin))
        cdef float gradient = self.alpha * (label - sigmoid)
        axpy(size, gradient, output, self.error)
        if not self.frozen:
            axpy(size, gradient, hidden, output)
        self.loss += interpolate(SOFTPLUS_TAIL, margin) + 0.5 * (margin + score) - label * score
        self.decisions += 1

    cdef bint is_input(self, int32_t word, Py_ssize_t at) noexcept nogil:
        """Whether `word` goes into the hidden vector made for position `at`."""
        cdef Py_ssize_t other
        if self.skip_gram:
            return word == self.chunk.words[at]
        for other in range(self.chunk.first[at], self.chunk.last[at] + 1):
            if other != at and self.chunk.words[other] == word:
                return True
        return False

    cdef void predict(self, float* hidden, Py_ssize_t at, int32_t target) noexcept nogil:
        """Train `hidden`, made for position `at`, to predict `target`, leaving its move in the error."""
        cdef int64_t step
        cdef int32_t turn
        cdef const int32_t* noise
        memset(self.error, 0, self.hidden_size * sizeof(float))
        self.predictions += 1
        if self.use_tree:
            for step in range(self.path_starts[target], self.path_starts[target + 1]):
                turn = self.path_steps[step]
                self.decide(hidden, row_of(self.nodes, turn >> 1), 1 - (turn & 1))
        if self.negative:
            self.decide(hidden, row_of(self.outputs, target), 1)
            for _ in range(self.negative):
                noise = take_noise(self, 1)
                prefetch_row(peek_row(self.outputs, noise[NEGATIVES_AHEAD]), self.hidden_size)
                if noise[0] != target and not (self.exclude_input and self.is_input(noise[0], at)):
                    self.decide(hidden, row_of(self.outputs, noise[0]), 0)

    cdef void train_skip_gram(self, Py_ssize_t at) noexcept nogil:
        cdef int32_t word = self.chunk.words[at]
        cdef float* row = self.chunk.inputs[at]
        cdef Py_ssize_t other
        for other in range(self.chunk.first[at], self.chunk.last[at] + 1):
            if other != at:
                self.predict(row, at, self.chunk.words[other])
                axpy(self.size, lock_of(self, word), self.error, row)

    cdef void train_tags(self, Py_ssize_t at) noexcept nogil:
        """Each tag of the sentence predicts the word."""
        cdef Py_ssize_t number
        cdef int32_t tag
        for number in range(tag_count(self, at)):
            tag = tag_of(self, at, number)
            self.predict(row_of(self.tags, tag), at, self.chunk.words[at])
            axpy(self.size, tag_lock_of(self, tag), self.error, row_of(self.tags, tag))

    cdef void train_cbow(self, Py_ssize_t at) noexcept nogil:
        if self.concatenates:
            self.concatenate_context(at, self.hidden, False)
            self.predict(self.hidden, at, self.chunk.words[at])
            self.concatenate_context(at, self.error, True)
        elif context_mass(self, at):
            self.mix_context(at, self.hidden, False)
            self.predict(self.hidden, at, self.chunk.words[at])
            self.mix_context(at, self.error, True)

    cdef void train_chunk(self) noexcept nogil:
        cdef const Chunk* chunk = &self.chunk
        cdef Py_ssize_t at, coming
        for at in range(chunk.begin, chunk.end):
            if self.stop[0]:
                return
            coming = min(at + min(self.window, 16) + 1, chunk.length - 1)
            if self.predicts_words:
                prefetch_row(chunk.inputs[coming], self.size)
            if self.negative:
                prefetch_row(peek_row(self.outputs, chunk.words[coming]), self.hidden_size)
            self.alpha = chunk.alpha + (at - chunk.begin) * chunk.alpha_step
            if not self.skip_gram:
                self.train_cbow(at)
                continue
            if self.predicts_words:
                self.train_skip_gram(at)
            self.train_tags(at)
