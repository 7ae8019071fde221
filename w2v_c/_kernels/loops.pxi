# The inner loops of the count-based models. They are plain loops, which the compiler vectorises for the
# instruction set of each module that includes them. Matrices are CSR, with int64 row starts.

from libc.math cimport expf, log, sqrtf
from libc.stdint cimport int32_t, int64_t

from .common cimport add_scaled, dot, prefetch_row

cdef extern from *:
    ctypedef float* unaliased "float* __restrict"

ctypedef fused real:
    float
    double

cdef enum:
    PANEL = 32

PANEL_WIDTH = PANEL


def add_gram_product(const int64_t[::1] indptr, const int32_t[::1] indices, const float[::1] data,
                     const real[:, ::1] panel, real[:, ::1] out):
    """out += X^T X panel, for the rows X between the starts in `indptr`. Both have PANEL_WIDTH columns."""
    cdef real sums[PANEL]
    cdef const real* source
    cdef real* target
    cdef real value
    cdef Py_ssize_t row, entry, i, coming, end = indptr[indptr.shape[0] - 1] - 1
    with nogil:
        for row in range(indptr.shape[0] - 1):
            for i in range(PANEL):
                sums[i] = 0
            for entry in range(indptr[row], indptr[row + 1]):
                coming = indices[min(entry + 16, end)]
                prefetch_row(<const float*>&panel[coming, 0], PANEL * sizeof(real) // 4)
                source, value = &panel[indices[entry], 0], data[entry]
                for i in range(PANEL):
                    sums[i] += value * source[i]
            for entry in range(indptr[row], indptr[row + 1]):
                prefetch_row(<const float*>&out[indices[min(entry + 16, end)], 0], PANEL * sizeof(real) // 4)
                target, value = &out[indices[entry], 0], data[entry]
                for i in range(PANEL):
                    target[i] += value * sums[i]


def add_sparse_product(const int64_t[::1] indptr, const int32_t[::1] indices, const float[::1] data,
                       const int64_t[::1] other_indptr, const int32_t[::1] other_indices,
                       const float[::1] other_data, float[:, ::1] out):
    """out += X Y, for sparse X and Y."""
    cdef Py_ssize_t row, entry, other
    cdef float* line
    cdef float value
    with nogil:
        for row in range(indptr.shape[0] - 1):
            line = &out[row, 0]
            for entry in range(indptr[row], indptr[row + 1]):
                value = data[entry]
                for other in range(other_indptr[indices[entry]], other_indptr[indices[entry] + 1]):
                    line[other_indices[other]] += value * other_data[other]


def plsa_pass(const int64_t[::1] indptr, const int32_t[::1] indices, const float[::1] data,
              const float[:, ::1] documents, const float[:, ::1] words, float[:, ::1] document_sums,
              float[:, ::1] word_sums):
    """One fused E and M step. Returns the sum of count * log(documents[d] . words[w]).

    An entry's posterior is documents[d] * words[w] / their dot product. The sums leave out their own
    row's factor, which the caller puts in once, so no posterior is ever formed. Either may be None.
    """
    cdef Py_ssize_t row, entry, topics = words.shape[1], end = indptr[indptr.shape[0] - 1] - 1
    cdef const float* word
    cdef float chance
    cdef double likelihood = 0
    cdef bint moves_documents = document_sums is not None, moves_words = word_sums is not None
    with nogil:
        for row in range(indptr.shape[0] - 1):
            for entry in range(indptr[row], indptr[row + 1]):
                prefetch_row(&words[indices[min(entry + 4, end)], 0], topics)
                word = &words[indices[entry], 0]
                chance = dot(&documents[row, 0], word, topics)
                likelihood += data[entry] * log(chance)
                if moves_documents:
                    add_scaled(&document_sums[row, 0], data[entry] / chance, word, topics)
                if moves_words:
                    add_scaled(&word_sums[indices[entry], 0], data[entry] / chance, &documents[row, 0], topics)
    return likelihood


cdef inline void adagrad_step(unaliased word, unaliased word_squares, unaliased context, unaliased context_squares,
                              float step, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t i
    cdef float word_step, context_step
    for i in range(size):
        word_step, context_step = step * context[i], step * word[i]
        word[i] -= word_step / sqrtf(word_squares[i])
        context[i] -= context_step / sqrtf(context_squares[i])
        word_squares[i] += word_step * word_step
        context_squares[i] += context_step * context_step


def glove_pass(const int32_t[:, ::1] entries, float[:, ::1] words, float[:, ::1] contexts, float log_x_max,
               float power, float alpha):
    """One AdaGrad step for each entry: (word, context, the bits of its log count). Returns the summed cost.

    A row holds a vector, then the summed squares of its steps, then its bias and that one's squares.
    """
    cdef Py_ssize_t size = words.shape[1] // 2 - 1, count = entries.shape[0], entry, coming
    cdef float* word
    cdef float* context
    cdef float log_count, error, step
    cdef double cost = 0
    with nogil:
        for entry in range(count):
            coming = min(entry + 3, count - 1)
            prefetch_row(&words[entries[coming, 0], 0], 2 * size + 2)
            word, context = &words[entries[entry, 0], 0], &contexts[entries[entry, 1], 0]
            log_count = (<const float*>&entries[entry, 2])[0]
            error = dot(word, context, size) + word[2 * size] + context[2 * size] - log_count
            prefetch_row(&contexts[entries[coming, 1], 0], 2 * size + 2)
            step = error * expf(power * min(log_count - log_x_max, 0))
            cost += 0.5 * step * error
            word[2 * size] -= step / sqrtf(word[2 * size + 1])
            context[2 * size] -= step / sqrtf(context[2 * size + 1])
            word[2 * size + 1] += step * step
            context[2 * size + 1] += step * step
            adagrad_step(word, word + size, context, context + size, alpha * step, size)
    return cost
