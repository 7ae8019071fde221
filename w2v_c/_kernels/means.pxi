# The loops that a Composer runs over a word's rows. Every kernel module includes them, and attaches them.

from .common cimport add_scaled, prefetch_to_write
from .kernel cimport Kernel


cdef void gather_mean(float* mean, float** rows, Py_ssize_t count, float** coming, Py_ssize_t coming_count,
                      Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t row, i
    for i in range(size):
        mean[i] = 0
    for row in range(max(count, coming_count)):
        if row < coming_count:
            for i in range(0, size, 16):
                prefetch_to_write(coming[row] + i)
            prefetch_to_write(coming[row] + size - 1)
        if row < count:
            add_scaled(mean, <float>1 / count, rows[row], size)


cdef void scatter_change(const float* change, float** rows, const float* scales, Py_ssize_t count,
                         Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t row
    for row in range(count):
        add_scaled(rows[row], scales[row], change, size)


cdef void attach_subword_loops(Kernel kernel) noexcept:
    if kernel.composer is not None:
        kernel.composer.loops.gather, kernel.composer.loops.scatter = gather_mean, scatter_change
