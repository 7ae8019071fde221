from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t


cdef struct Slot:
    uint64_t head  # a token of up to 8 bytes itself; the hash of a longer one
    uint32_t length  # plus one, so that 0 marks a free slot
    int32_t id


cdef struct Entry:
    int64_t first  # orders the tokens by first appearance
    int64_t offset  # of the token's bytes in the arena
    int64_t length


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
    cdef inline int32_t tally_integer(self, uint8_t tag, int64_t value) except -3 nogil
    cdef int32_t tally_object(self, token) except -3
