"""The exact softmax over the whole vocabulary, a batch of words at a time, on BLAS `sgemm`."""

cimport cython
from libc.math cimport expf, log
from libc.stdint cimport int32_t
from libc.string cimport memset
from scipy.linalg.cython_blas cimport sgemm

from .kernel cimport Chunk, Kernel, lock_of
from .rows cimport row_of

include "means.pxi"


cdef enum:
    BATCH = 16


cdef void multiply(char* flip_a, char* flip_b, int rows, int columns, int inner, float* a, int a_stride,
                   float* b, int b_stride, float keep, float* out, int out_stride) noexcept nogil:
    """out = a b + keep * out, for row-major matrices; "T" transposes a factor."""
    cdef float one = 1
    sgemm(flip_b, flip_a, &columns, &rows, &inner, &one, b, &b_stride, a, &a_stride, &keep, out, &out_stride)


@cython.final
cdef class SoftmaxKernel(Kernel):
    cdef float* hidden
    cdef float* error
    cdef float* gradient  # first the scores

    def __init__(self, plan):
        super().__init__(plan)
        attach_subword_loops(self)
        self.hidden = self.allocate(BATCH * self.size)
        self.error = self.allocate(BATCH * self.size)
        self.gradient = self.allocate(BATCH * self.vocabulary_size)

    cdef void find_gradient(self, Py_ssize_t at, float* scores, float alpha) noexcept nogil:
        """Turn the scores for position `at` into alpha * (targets - their number * softmax)."""
        cdef const Chunk* chunk = &self.chunk
        cdef Py_ssize_t word, other, first = chunk.first[at], last = chunk.last[at]
        cdef Py_ssize_t targets = last - first if self.skip_gram else last > first
        cdef float highest = scores[0], scale
        cdef double total = 0
        for other in range(first, last + 1):
            if targets and (other != at) == self.skip_gram:
                self.loss -= scores[chunk.words[other]]
        for word in range(self.vocabulary_size):
            highest = max(highest, scores[word])
        for word in range(self.vocabulary_size):
            scores[word] = expf(scores[word] - highest)
            total += scores[word]
        scale = -alpha * targets / total
        for word in range(self.vocabulary_size):
            scores[word] *= scale
        for other in range(first, last + 1):
            if targets and (other != at) == self.skip_gram:
                scores[chunk.words[other]] += alpha
        self.loss += targets * (highest + log(total))
        self.predictions += targets
        self.decisions += targets * log(self.vocabulary_size) / log(2)

    cdef void mix(self, Py_ssize_t at, float* row, bint back) noexcept nogil:
        """Sum the inputs for position `at` into `row` or, going `back`, add `row` to each of them."""
        if not self.skip_gram:
            self.mix_context(at, row, back)
        elif back:
            self.add_row(self.chunk.inputs[at], lock_of(self, self.chunk.words[at]), row)
        else:
            self.add_row(row, 1, self.chunk.inputs[at])

    cdef void train_chunk(self) noexcept nogil:
        cdef const Chunk* chunk = &self.chunk
        cdef Py_ssize_t at = chunk.begin, start, slab, row, count, size = self.size, words = self.vocabulary_size
        cdef int32_t word
        # A replica copies rows in the order in which it asks for them, so they form one matrix too.
        for word in range(words if self.outputs.slots != NULL else 0):
            row_of(self.outputs, word)
        cdef float* outputs = row_of(self.outputs, 0)
        cdef Py_ssize_t stride = self.outputs.shared_stride if self.outputs.slots == NULL else self.hidden_stride
        while at < chunk.end and not self.stop[0]:
            count = min(chunk.end - at, <Py_ssize_t>BATCH)
            memset(self.hidden, 0, count * size * sizeof(float))
            for row in range(count):
                self.mix(at + row, self.hidden + row * size, False)
            # 32 words at a time are too few for BLAS to start threads of its own, which would fight ours.
            for start in range(0, words, 32):
                multiply("N", "T", count, min(words - start, 32), size, self.hidden, size,
                         outputs + start * stride, stride, 0, self.gradient + start, words)
            for row in range(count):
                self.find_gradient(at + row, self.gradient + row * words,
                                   chunk.alpha + (at - chunk.begin) * chunk.alpha_step)
            for start in range(0, words, 32):
                slab = min(words - start, 32)
                multiply("N", "N", count, size, slab, self.gradient + start, words, outputs + start * stride, stride,
                         start > 0, self.error, size)
                multiply("T", "N", slab, size, count, self.gradient + start, words, self.hidden, size, 1,
                         outputs + start * stride, stride)
            for row in range(count):
                self.mix(at + row, self.error + row * size, True)
            at += count
