from libc.stdint cimport int32_t
from libc.string cimport memcpy


cdef struct Rows:
    # One thread's view of a weight matrix. Beside other lock-free threads, it has its own copies of the
    # first `hot` rows. As a replica, it copies each row when it first needs it and never writes `shared`.
    float* shared
    float* own
    float* base  # the hot rows as they were when last copied
    Py_ssize_t hot
    Py_ssize_t hottest  # the first of those, which are merged more often
    Py_ssize_t size
    Py_ssize_t stride  # of `own` and `base`
    Py_ssize_t shared_stride  # `size`, or `stride` where the rows are padded with zeros
    int32_t* slots  # in a replica: one more than each row's place in `own`, or 0
    int32_t* touched  # the row at each place in `own`
    Py_ssize_t used


cdef class RowView:
    cdef Rows rows
    cdef object matrix, own, base, slots, touched


cdef const void* address(array, dtype) except? NULL
cdef object aligned_zeros(Py_ssize_t count)
cdef void copy_hot_rows(Rows* rows) noexcept nogil
cdef void merge_hot_rows(Rows* rows, bint all_rows) noexcept nogil


cdef inline Py_ssize_t part_of(Py_ssize_t row, Py_ssize_t parts) noexcept nogil:
    """Which of `parts` threads writes `row`, where they share out a matrix."""
    # Runs of 16 rows end on a cache line, whatever the row length.
    return <unsigned int>(row >> 4) % <unsigned int>parts


cdef inline float* peek_row(const Rows* rows, Py_ssize_t index) noexcept nogil:
    """Where row `index` can be read."""
    # Selects without a branch: whether a word is frequent cannot be predicted.
    cdef Py_ssize_t place = index if rows.slots == NULL else rows.slots[index] - 1
    cdef size_t own = <size_t>(rows.own + place * rows.stride)
    cdef size_t shared = <size_t>(rows.shared + index * rows.shared_stride)
    return <float*>(shared ^ ((shared ^ own) & -<size_t>(<size_t>place < <size_t>rows.used)))


cdef inline float* row_of(Rows* rows, Py_ssize_t index) noexcept nogil:
    """Where row `index` can be read and written."""
    if rows.slots != NULL and rows.slots[index] == 0:
        memcpy(rows.own + rows.used * rows.stride, rows.shared + index * rows.shared_stride,
               rows.size * sizeof(float))
        rows.touched[rows.used] = index
        rows.used += 1
        rows.slots[index] = rows.used
    return peek_row(rows, index)
