# What every compiled module may use, on any compiler.
from libc.stdint cimport uint32_t, uint64_t


cdef extern from "simd.h" nogil:
    void prefetch(const void* address)
    void prefetch_to_write(const void* address)


# An encoded corpus is a run of int32 word ids with these two markers among them.
cdef enum:
    SENTENCE_END = -1
    UNKNOWN = -2


cdef inline uint64_t scramble(uint64_t x) noexcept nogil:
    """SplitMix64's finaliser: every output bit depends on every input bit."""
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9ULL
    x = (x ^ (x >> 27)) * 0x94D049BB133111EBULL
    return x ^ (x >> 31)


cdef inline uint64_t random_at(uint64_t seed, uint64_t index) noexcept nogil:
    """Number `index` of the SplitMix64 stream `seed`."""
    return scramble(seed + index * 0x9E3779B97F4A7C15ULL)


cdef inline uint32_t below(uint32_t random, uint32_t bound) noexcept nogil:
    return (<uint64_t>random * bound) >> 32


cdef inline void prefetch_row(const float* row, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t offset = 0
    while offset < size:
        prefetch(row + offset)
        offset += 16
    prefetch(row + size - 1)


cdef inline float dot(const float* a, const float* b, Py_ssize_t size) noexcept nogil:
    # Independent partial sums let the compiler vectorise without reordering any addition.
    cdef float sums[16]
    cdef Py_ssize_t lane, done = 0
    cdef float rest = 0
    for lane in range(16):
        sums[lane] = 0
    while done + 16 <= size:
        for lane in range(16):
            sums[lane] += a[done + lane] * b[done + lane]
        done += 16
    for lane in range(done, size):
        rest += a[lane] * b[lane]
    for lane in range(4):
        sums[lane] = (sums[lane] + sums[lane + 4]) + (sums[lane + 8] + sums[lane + 12])
    return (sums[0] + sums[2]) + (sums[1] + sums[3]) + rest


cdef inline void add_scaled(float* target, float scale, const float* source, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(size):
        target[i] += scale * source[i]
