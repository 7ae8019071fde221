from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from .common cimport scramble


cdef enum:
    INTEGER_TAG = 0xFF
    OBJECT_TAG = 0xFE


cdef struct Slot:
    uint64_t head  # a token of up to 8 bytes itself; the hash of a longer one
    uint32_t length  # plus one, so that 0 marks a free slot
    int32_t id


cdef struct Entry:
    int64_t first  # orders the tokens by first appearance
    int64_t offset  # of the token's bytes in the arena
    int64_t length


cdef inline uint64_t head_of(const uint8_t* token, Py_ssize_t length) noexcept nogil:
    cdef uint32_t front, back
    cdef uint64_t word, mixed = 0
    cdef Py_ssize_t done = 0
    if length > 8:
        while done + 8 < length:
            memcpy(&word, token + done, 8)
            mixed = scramble(mixed ^ word)
            done += 8
        memcpy(&word, token + length - 8, 8)
        return mixed ^ word
    # Overlapping reads give the bytes, padded with zeros, without reading past the token.
    if length >= 4:
        memcpy(&front, token, 4)
        memcpy(&back, token + length - 4, 4)
        return front | <uint64_t>back << (8 * (length - 4))
    if length == 0:
        return 0
    return token[0] | token[length >> 1] << (8 * (length >> 1)) | token[length - 1] << (8 * (length - 1))


cdef inline bint same_bytes(const uint8_t* one, const uint8_t* other, Py_ssize_t length) noexcept nogil:
    """Compare two short runs, without the call to `memcmp` or its reads past their ends."""
    cdef uint64_t a, b, difference = 0
    cdef Py_ssize_t done = 0
    if length < 8:
        return head_of(one, length) == head_of(other, length)
    while done < length:
        memcpy(&a, one + min(done, length - 8), 8)
        memcpy(&b, other + min(done, length - 8), 8)
        difference |= a ^ b
        done += 8
    return difference == 0


cdef void* resized(void* memory, size_t size) except NULL nogil


cdef class TokenTable:
    cdef Slot* slots
    cdef Entry* entries
    cdef int64_t* tallies
    cdef uint8_t* arena
    cdef size_t mask
    cdef Py_ssize_t count, capacity, arena_used, arena_capacity
    cdef int64_t clock
    cdef public bint frozen
    cdef readonly dict objects

    cdef int grow(self) except -1 nogil
    cdef int32_t insert(self, const uint8_t* token, Py_ssize_t length, uint64_t head) except -3 nogil
    cdef inline int32_t find(self, const uint8_t* token, Py_ssize_t length, uint64_t head) except -3 nogil
    cdef inline int32_t tally(self, const uint8_t* token, Py_ssize_t length) except -3 nogil
    cdef inline int32_t tally_hashed(self, const uint8_t* token, Py_ssize_t length,
                                     uint64_t head) except -3 nogil
    cdef int32_t tally_integer(self, uint8_t tag, int64_t value) except -3 nogil
    cdef int32_t tally_object(self, token) except -3
