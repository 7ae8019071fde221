"""The likelihood of sentences under hierarchical softmax."""

cimport cython
from libc.math cimport expf, fabsf, log1pf
from libc.stdint cimport int32_t, int64_t

from .common cimport SENTENCE_END, dot
from .kernel cimport Chunk, Kernel
from .rows cimport address, peek_row

import numpy as np


@cython.final
cdef class ScoringKernel(Kernel):
    """Goes through the corpus as training does, but only adds up log probabilities."""

    cdef float* hidden
    cdef double* scores

    def __init__(self, plan):
        super().__init__(plan)
        self.hidden = self.allocate(self.size)

    cdef double path_likelihood(self, const float* hidden, int32_t word) noexcept nogil:
        cdef double total = 0
        cdef float score
        cdef int64_t step
        cdef int32_t turn
        for step in range(self.path_starts[word], self.path_starts[word + 1]):
            turn = self.path_steps[step]
            score = dot(hidden, peek_row(self.nodes, turn >> 1), self.size) * (1 - 2 * (turn & 1))
            total += min(score, 0) - log1pf(expf(-fabsf(score)))
        return total

    cdef void train_chunk(self) noexcept nogil:
        cdef const Chunk* chunk = &self.chunk
        cdef Py_ssize_t at, other
        for at in range(chunk.begin, chunk.end):
            if self.skip_gram:
                for other in range(chunk.first[at], chunk.last[at] + 1):
                    if other != at:
                        self.scores[chunk.sentences[at]] += self.path_likelihood(chunk.inputs[other], chunk.words[at])
            else:
                self.mix_context(at, self.hidden, False)
                self.scores[chunk.sentences[at]] += self.path_likelihood(self.hidden, chunk.words[at])

    def log_likelihoods(self, ids):
        """For each sentence of `ids`, the summed log probability of its known words given their windows."""
        scores = np.zeros(np.count_nonzero(ids == SENTENCE_END))
        self.scores = <double*>address(scores, np.float64)
        self.train(ids, 0, len(ids), 0, 0, 0, 0)
        return scores.astype(np.float32)
