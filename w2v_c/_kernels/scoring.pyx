"""The likelihood of sentences under hierarchical softmax."""

from libc.math cimport expf, fabsf, log1pf
from libc.stdint cimport int32_t, int64_t

from .common cimport SENTENCE_END, UNKNOWN, add_scaled, dot

import numpy as np


cdef double path_likelihood(const float* hidden, const float[:, ::1] nodes, const int32_t* steps,
                            Py_ssize_t depth) noexcept nogil:
    cdef double total = 0
    cdef float score
    cdef Py_ssize_t i
    for i in range(depth):
        score = dot(hidden, &nodes[steps[i] >> 1, 0], nodes.shape[1]) * (1 - 2 * (steps[i] & 1))
        total += min(score, 0) - log1pf(expf(-fabsf(score)))
    return total


def log_likelihoods(ids_array, const float[:, ::1] inputs, const float[:, ::1] nodes, const int64_t[::1] starts,
                    const int32_t[::1] steps, Py_ssize_t window, bint skip_gram, bint cbow_mean):
    """For each sentence, the summed log probability of its known words given their whole windows."""
    ids_array = ids_array[ids_array != UNKNOWN]
    cdef const int32_t[::1] ids = ids_array
    cdef const int64_t[::1] ends = np.flatnonzero(ids_array == SENTENCE_END)
    result = np.zeros(ends.shape[0], np.float32)
    cdef float[::1] scores = result
    cdef float[::1] hidden = np.empty(inputs.shape[1], np.float32)
    cdef Py_ssize_t sentence, at, other, first, last, depth, begin = 0
    cdef const int32_t* path
    cdef double total
    with nogil:
        for sentence in range(ends.shape[0]):
            total = 0
            for at in range(begin, ends[sentence]):
                first, last = max(at - window, begin), min(at + window, ends[sentence] - 1)
                path, depth = &steps[starts[ids[at]]], starts[ids[at] + 1] - starts[ids[at]]
                hidden[:] = 0
                for other in range(first, last + 1):
                    if other != at and skip_gram:
                        total += path_likelihood(&inputs[ids[other], 0], nodes, path, depth)
                    elif other != at:
                        add_scaled(&hidden[0], 1.0 / (last - first) if cbow_mean else 1, &inputs[ids[other], 0],
                                   inputs.shape[1])
                if not skip_gram:
                    total += path_likelihood(&hidden[0], nodes, path, depth)
            scores[sentence] = total
            begin = ends[sentence] + 1
    return result
