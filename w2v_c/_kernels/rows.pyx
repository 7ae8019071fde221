"""A thread's private copies of weight rows, and the rule that merges changes made apart."""

from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy

from .common cimport dot, prefetch_row, prefetch_to_write

import numpy as np


cdef const void* address(array, dtype) except? NULL:
    if array is None:
        return NULL
    if array.dtype != dtype or not array.flags.c_contiguous:
        raise TypeError(f"expected a contiguous {np.dtype(dtype)} array")
    return <const void*><size_t>array.ctypes.data


cdef object aligned_zeros(Py_ssize_t count):
    """float32 zeros on cache lines of their own."""
    buffer = np.zeros(count + 32, np.float32)
    start = -buffer.ctypes.data % 64 // 4
    return buffer[start:start + count]


cdef inline float merged_share(float sum_of_squares, float square_of_sum) noexcept nogil:
    """How much of the sum of several changes to one row to apply: min(1, sum |d|^2 / |sum d|^2).

    That adds unrelated changes but averages parallel ones, which would overshoot: each worker has
    made the whole correction.
    """
    return sum_of_squares / square_of_sum if sum_of_squares < square_of_sum else 1


cdef void copy_hot_rows(Rows* rows) noexcept nogil:
    cdef Py_ssize_t row
    for row in range(rows.hot):
        memcpy(rows.base + row * rows.stride, rows.shared + row * rows.shared_stride, rows.size * sizeof(float))
        memcpy(rows.own + row * rows.stride, rows.base + row * rows.stride, rows.size * sizeof(float))


cdef void merge_hot_rows(Rows* rows, bint all_rows) noexcept nogil:
    """Publish this thread's change d beside the other threads' change e, and take the result."""
    cdef Py_ssize_t row, i, count = rows.hot if all_rows else rows.hottest
    cdef float* own
    cdef float* base
    cdef float* shared
    cdef float apart, overlap, shrink
    for row in range(count):
        own = rows.own + row * rows.stride
        base = rows.base + row * rows.stride
        shared = rows.shared + row * rows.shared_stride
        for i in range(0, rows.size if row + 4 < count else 0, 16):
            prefetch_to_write(shared + 4 * rows.shared_stride + i)
        for i in range(rows.size):
            own[i] -= base[i]
            base[i] = shared[i] - base[i]
        overlap = dot(own, base, rows.size) if row < rows.hottest else 0  # a few steps apart do not overshoot
        shrink = 0
        if overlap > 0:
            apart = dot(own, own, rows.size) + dot(base, base, rows.size)
            shrink = 1 - merged_share(apart, apart + 2 * overlap)
        for i in range(rows.size):
            own[i] = shared[i] + own[i] - shrink * (own[i] + base[i])
        memcpy(shared, own, rows.size * sizeof(float))
        memcpy(base, own, rows.size * sizeof(float))


cdef class RowView:
    """Owns the memory behind one `Rows`."""

    def __init__(self, matrix, Py_ssize_t hottest, Py_ssize_t hot, bint replica):
        cdef Rows* rows = &self.rows
        self.matrix = matrix
        rows.size = matrix.shape[1]
        rows.stride = (rows.size + 15) // 16 * 16
        rows.shared_stride = rows.size if matrix.flags.c_contiguous else rows.stride
        if matrix.dtype != np.float32 or not (matrix.flags.c_contiguous or matrix.strides == (4 * rows.stride, 4)):
            raise TypeError("expected float32 rows that are contiguous, or padded to whole cache lines")
        rows.shared = <float*><size_t>matrix.ctypes.data
        rows.hot = rows.used = 0 if replica else hot
        rows.hottest = min(hottest, rows.hot)
        # Zeroed pages cost memory only once they are written.
        self.own = aligned_zeros((len(matrix) if replica else hot) * rows.stride)
        self.base = aligned_zeros(rows.hot * rows.stride)
        rows.own = <float*>address(self.own, np.float32)
        rows.base = <float*>address(self.base, np.float32)
        if replica:
            self.slots, self.touched = np.zeros((2, len(matrix)), np.int32)
            rows.slots = <int32_t*>address(self.slots, np.int32)
            rows.touched = <int32_t*>address(self.touched, np.int32)

    def take_changes(self):
        """End a replica's round. Returns the rows it touched and their new values, valid until it trains."""
        cdef Py_ssize_t place, used = self.rows.used
        with nogil:
            for place in range(used):
                self.rows.slots[self.rows.touched[place]] = 0
        self.rows.used = 0
        values = self.own[:used * self.rows.stride].reshape(used, self.rows.stride)
        return self.touched[:used], values[:, :self.rows.size]


def merge_rows(float[:, :] matrix, list changes, int32_t[:, ::1] places, Py_ssize_t part, Py_ssize_t parts,
               float overshoot=1):
    """Merge the replicas' (rows, new values) into those rows of `matrix` that belong to `part`.

    `places` is zeroed scratch, with a row for each of the matrix's and a column for each replica.
    Parallel changes are summed up to `overshoot` times their mean. Parts may run at the same time.
    Returns the rows that changed.
    """
    cdef Py_ssize_t replicas = len(changes), size = matrix.shape[1], replica, i, k, row, count = 0, writers
    cdef const int32_t[::1] rows
    cdef int64_t[::1] origins = np.array([values.ctypes.data for _, values in changes], np.int64)
    cdef int64_t[::1] strides = np.array([values.strides[0] for _, values in changes], np.int64)
    result = np.empty(sum([len(touched) for touched, _ in changes]), np.int32)
    cdef int32_t[::1] changed = result
    cdef float[:, ::1] scratch = np.empty((2, size), np.float32)
    cdef float* delta = &scratch[0, 0]
    cdef float* total = &scratch[1, 0]
    cdef float* target
    cdef const float* source = NULL
    cdef float squares, share
    for replica in range(replicas):
        rows = changes[replica][0]
        with nogil:
            for i in range(rows.shape[0]):
                row = rows[i]
                if part_of(row, parts) == part:
                    writers = 0
                    for k in range(replica):
                        writers |= places[row, k]
                    places[row, replica] = i + 1
                    changed[count] = row
                    count += writers == 0
    with nogil:
        for i in range(count):
            row = changed[min(i + 4, count - 1)]
            prefetch_row(&matrix[row, 0], size)
            for replica in range(replicas):
                if places[row, replica]:
                    prefetch_row(<float*>(origins[replica] + (places[row, replica] - 1) * strides[replica]), size)
            row, writers, squares = changed[i], 0, 0
            target = &matrix[row, 0]
            for replica in range(replicas):
                writers += places[row, replica] != 0
            for k in range(size):
                total[k] = 0
            for replica in range(replicas):
                if places[row, replica]:
                    source = <float*>(origins[replica] + (places[row, replica] - 1) * strides[replica])
                    places[row, replica] = 0
                    if writers > 1:
                        for k in range(size):
                            delta[k] = source[k] - target[k]
                            total[k] += delta[k]
                        squares += dot(delta, delta, size)
            if writers == 1:
                memcpy(target, source, size * sizeof(float))
            else:
                share = merged_share(overshoot * squares, dot(total, total, size))
                for k in range(size):
                    target[k] += share * total[k]
    return result[:count]


def parts_of(const int32_t[::1] rows, Py_ssize_t parts):
    """The part that merges each of `rows`."""
    result = np.empty(rows.shape[0], np.int32)
    cdef int32_t[::1] out = result
    cdef Py_ssize_t i
    for i in range(rows.shape[0]):
        out[i] = part_of(rows[i], parts)
    return result
