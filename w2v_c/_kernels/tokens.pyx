"""Turns text, token lists and integer arrays into int32 ids, counting as it goes.

A token is held as bytes: a string as UTF-8, anything else behind a tag that UTF-8 never uses.
"""

cimport cython
from cpython.list cimport PyList_GET_ITEM, PyList_GET_SIZE
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.object cimport PyObject
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_DecodeUTF8, PyUnicode_GET_LENGTH
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free, realloc
from libc.string cimport memcpy

from .common cimport SENTENCE_END, UNKNOWN, prefetch

import numpy as np

from w2v_c._support.keys import as_key
from w2v_c._support.limits import MAX_TOKEN_LENGTH, MAX_VOCABULARY


cdef extern from "Python.h":
    bint PyUnicode_IS_ASCII(object text)


cdef enum:
    BATCH = 32

cdef enum ByteKind:
    LETTER
    SPACE
    NEWLINE
    MAYBE_SPACE  # starts some white space outside ASCII, and other characters too

cdef struct Waiting:  # a token whose slot is on its way to the cache
    const uint8_t* token
    Py_ssize_t length
    uint64_t head
    int32_t* id

cdef Py_ssize_t max_token_length = MAX_TOKEN_LENGTH
cdef Py_ssize_t max_vocabulary = MAX_VOCABULARY
cdef object numpy_integer = np.integer

cdef uint32_t[5] SMALLEST_CODES = [0, 0, 0x80, 0x800, 0x10000]  # for each length of a UTF-8 character
cdef uint8_t BYTE_KINDS[256]
for byte in bytearray(b"\t\x0b\x0c\x1c\x1d\x1e\x1f "):
    BYTE_KINDS[byte] = SPACE
for byte in bytearray(b"\n\r"):
    BYTE_KINDS[byte] = NEWLINE
for byte in bytearray(b"\xc2\xe1\xe2\xe3"):
    BYTE_KINDS[byte] = MAYBE_SPACE


cdef inline int wide_space_length(const uint8_t* at) noexcept nogil:
    """The length of the character at `at`, in valid UTF-8, if `str.split` splits there; else 0."""
    if at[0] == 0xC2:
        return 2 if at[1] == 0x85 or at[1] == 0xA0 else 0
    cdef int code = (at[0] & 0x0F) << 12 | (at[1] & 0x3F) << 6 | (at[2] & 0x3F)
    if 0x2000 <= code <= 0x200A or code in (0x1680, 0x2028, 0x2029, 0x202F, 0x205F, 0x3000):
        return 3
    return 0


cdef inline Py_ssize_t plain_prefix(uint64_t eight) noexcept nogil:
    """How many of eight bytes come before the first that is a control, a space or outside ASCII."""
    cdef uint64_t flags = (eight | (eight - 0x2121212121212121ULL)) & 0x8080808080808080ULL
    return (((flags - 1) & ~flags & 0x8080808080808080ULL) >> 7) * 0x0101010101010101ULL >> 56


def is_clean_utf8(bytes data):
    """Whether `data` is valid UTF-8 with no NUL and no byte order mark. `bytes.decode` would hold the GIL."""
    cdef const uint8_t* at = data
    cdef const uint8_t* end = at + len(data)
    cdef uint64_t eight
    cdef uint32_t code
    cdef int length, i
    with nogil:
        while at < end:
            if end - at >= 8:
                memcpy(&eight, at, 8)
                if not (eight | (eight - 0x0101010101010101ULL)) & 0x8080808080808080ULL:
                    at += 8
                    continue
            if 0 < at[0] < 0x80:
                at += 1
                continue
            length = 2 + (at[0] >= 0xE0) + (at[0] >= 0xF0)
            if at[0] < 0xC2 or at[0] > 0xF4 or end - at < length:
                break
            code = at[0] & (0x7F >> length)
            for i in range(1, length):
                code = code << 6 | (at[i] & 0x3F if at[i] >> 6 == 2 else 0x200000)  # or past the last code point
                if code > 0x10FFFF:
                    break
            if code < SMALLEST_CODES[length] or code > 0x10FFFF or 0xD800 <= code <= 0xDFFF or code == 0xFEFF:
                break
            at += length
    return at == end


cdef inline size_t home_of(uint64_t head, uint32_t length) noexcept nogil:
    return (head + length) * 0x9E3779B97F4A7C15ULL + (head >> 29) * 0xBF58476D1CE4E5B9ULL >> 32


cdef void* resized(void* memory, size_t size) except NULL nogil:
    memory = realloc(memory, size)
    if memory == NULL:
        with gil:
            raise MemoryError("no memory left for the vocabulary")
    return memory


@cython.final
cdef class TokenTable:
    """Gives each distinct token the next id. Once `frozen`, it only looks up, and threads may share it."""

    def __cinit__(self, dict objects=None):
        # Tokens that are neither strings nor 64-bit integers, numbered. Tables that merge share this.
        self.objects = {} if objects is None else objects
        self.arena_capacity = 4096
        self.arena = <uint8_t*>resized(NULL, self.arena_capacity)
        self.grow()

    def __dealloc__(self):
        free(self.slots)
        free(self.entries)
        free(self.tallies)
        free(self.arena)

    def __len__(self):
        return self.count

    cdef int grow(self) except -1 nogil:
        cdef Py_ssize_t capacity = max(2 * self.capacity, 256)
        cdef size_t old, at, mask = 2 * capacity - 1
        self.entries = <Entry*>resized(self.entries, capacity * sizeof(Entry))
        self.tallies = <int64_t*>resized(self.tallies, capacity * sizeof(int64_t))
        cdef Slot* slots = <Slot*>calloc(mask + 1, sizeof(Slot))
        if slots == NULL:
            with gil:
                raise MemoryError("no memory left for the vocabulary")
        for old in range(<size_t>(2 * self.capacity)):
            if self.slots[old].length:
                at = home_of(self.slots[old].head, self.slots[old].length) & mask
                while slots[at].length:
                    at = (at + 1) & mask
                slots[at] = self.slots[old]
        free(self.slots)
        self.slots, self.mask, self.capacity = slots, mask, capacity
        return 0

    cdef int32_t insert(self, const uint8_t* token, Py_ssize_t length, uint64_t head) except -3 nogil:
        if length > max_token_length or self.count == max_vocabulary:
            with gil:
                if length > max_token_length:
                    raise ValueError(f"the token that starts {token[:30].decode(errors='ignore')!r} is "
                                     f"longer than the limit of {MAX_TOKEN_LENGTH:,} bytes")
                raise ValueError(f"more distinct tokens than the limit of {MAX_VOCABULARY:,}")
        if self.count == self.capacity:
            self.grow()
        if self.arena_used + length > self.arena_capacity:
            self.arena = <uint8_t*>resized(self.arena, 2 * (self.arena_used + length))
            self.arena_capacity = 2 * (self.arena_used + length)
        cdef size_t at = home_of(head, length + 1) & self.mask
        while self.slots[at].length:
            at = (at + 1) & self.mask
        self.slots[at] = Slot(head, length + 1, self.count)
        self.entries[self.count] = Entry(self.clock, self.arena_used, length)
        self.tallies[self.count] = 0
        memcpy(self.arena + self.arena_used, token, length)
        self.arena_used += length
        self.clock += 1
        self.count += 1
        return self.count - 1

    cdef inline int32_t find(self, const uint8_t* token, Py_ssize_t length, uint64_t head) except -3 nogil:
        cdef size_t at = home_of(head, length + 1) & self.mask
        cdef const Slot* slot = self.slots + at
        while slot.length:
            if slot.head == head and slot.length == length + 1 and (
                    length <= 8 or same_bytes(self.arena + self.entries[slot.id].offset, token, length)):
                return slot.id
            at = (at + 1) & self.mask
            slot = self.slots + at
        return UNKNOWN if self.frozen else self.insert(token, length, head)

    cdef inline int32_t tally(self, const uint8_t* token, Py_ssize_t length) except -3 nogil:
        return self.tally_hashed(token, length, head_of(token, length))

    cdef inline int32_t tally_hashed(self, const uint8_t* token, Py_ssize_t length,
                                     uint64_t head) except -3 nogil:
        cdef int32_t found = self.find(token, length, head)
        if not self.frozen:
            self.tallies[found] += 1
        return found

    cdef int32_t tally_integer(self, uint8_t tag, int64_t value) except -3 nogil:
        # A value that fits seven bytes, as nearly all do, is found without a trip to the arena.
        cdef uint8_t token[9]
        cdef int i
        token[0] = tag
        for i in range(8):
            token[1 + i] = <uint64_t>value >> (8 * i)
        return self.tally(token, 9 if token[8] else 8)

    cdef int32_t tally_object(self, token) except -3:
        cdef bytes encoded
        cdef int overflow = 0
        cdef int64_t value
        if not isinstance(token, str) and type(token) is not int:
            token = int(token) if isinstance(token, numpy_integer) else as_key(token)
        if isinstance(token, str):
            encoded = str.encode(token, "utf-8", "surrogatepass")
            return self.tally(encoded, len(encoded))
        if isinstance(token, int):
            value = PyLong_AsLongLongAndOverflow(token, &overflow)
            if not overflow:
                return self.tally_integer(INTEGER_TAG, value)
        if self.frozen:
            return self.tally_integer(OBJECT_TAG, self.objects.get(token, -1))
        return self.tally_integer(OBJECT_TAG, self.objects.setdefault(token, len(self.objects)))

    def start_piece(self, int64_t number):
        """Say which piece of the corpus comes next, so that merged tables keep the corpus's order."""
        self.clock = number << 32

    def encode_text(self, bytes text):
        """Ids for valid UTF-8, split as by `str.split`. Each line that has a token ends a sentence.

        So does the first line, which may have begun in the piece before; see `limit_sentences`.
        """
        cdef const uint8_t* at = text
        cdef const uint8_t* end = at + len(text)
        cdef const uint8_t* starts[BATCH + 1]
        cdef Py_ssize_t lengths[BATCH + 1]
        cdef uint64_t heads[BATCH + 1]
        cdef uint64_t eight
        cdef Py_ssize_t count = 0, found, length, i
        cdef int kind
        cdef bint in_sentence = True
        result = np.empty(len(text) + 1, np.int32)
        cdef int32_t[::1] ids = result
        with nogil:
            while at < end:
                # Tokens are found a batch ahead of their look-up, so that the cache misses overlap.
                found = 0
                while at < end and found < BATCH:
                    starts[found] = at
                    if end - at >= 8:
                        # Most tokens are short and end at a space, and are found without a loop.
                        memcpy(&eight, at, 8)
                        length = plain_prefix(eight)
                        at += length
                        if 0 < length < 8 and at[0] == c" ":
                            lengths[found], heads[found] = length, eight & ((1ULL << (8 * length)) - 1)
                            prefetch(self.slots + (home_of(heads[found], length + 1) & self.mask))
                            found += 1
                            in_sentence = True
                            at += 1
                            continue
                    while True:
                        kind = BYTE_KINDS[at[0]]
                        if at == end or kind != LETTER and (kind != MAYBE_SPACE or wide_space_length(at)):
                            break
                        at += 1
                    lengths[found] = at - starts[found]
                    if lengths[found]:
                        heads[found] = head_of(starts[found], lengths[found])
                        prefetch(self.slots + (home_of(heads[found], lengths[found] + 1) & self.mask))
                        found += 1
                        in_sentence = True
                    if kind == NEWLINE and in_sentence:
                        lengths[found] = 0
                        found += 1
                        in_sentence = False
                    at += wide_space_length(at) if kind == MAYBE_SPACE else 1
                for i in range(found):
                    ids[count + i] = SENTENCE_END
                    if lengths[i]:
                        ids[count + i] = self.tally_hashed(starts[i], lengths[i], heads[i])
                count += found
        return result[:count]

    def encode_lists(self, list sentences):
        """Ids for a list of token lists, each followed by the end of a sentence."""
        cdef list sentence
        cdef Py_ssize_t count = 0, i
        for sentence in sentences:
            count += PyList_GET_SIZE(sentence) + 1
        result = np.empty(count, np.int32)
        cdef int32_t[::1] ids = result
        cdef PyObject* token
        cdef Waiting waiting[BATCH]
        cdef Py_ssize_t queued = 0
        count = 0
        for sentence in sentences:
            i = 0
            while i < PyList_GET_SIZE(sentence) and count + 1 < ids.shape[0]:
                prefetch(PyList_GET_ITEM(sentence, min(i + 8, PyList_GET_SIZE(sentence) - 1)))
                token = PyList_GET_ITEM(sentence, i)
                if isinstance(<object>token, str) and PyUnicode_IS_ASCII(<object>token):
                    enqueue(self, waiting + queued, <object>token, &ids[count])
                    queued += 1
                    if queued == BATCH:
                        queued = look_up(self, waiting, queued)
                else:
                    queued = look_up(self, waiting, queued)  # first, as a token's own code could free the others
                    ids[count] = self.tally_object(sentence[i])
                count += 1
                i += 1
            if i != PyList_GET_SIZE(sentence) or count == ids.shape[0]:
                raise RuntimeError("a sentence changed while it was being read")
            ids[count] = SENTENCE_END
            count += 1
        look_up(self, waiting, queued)
        return result[:count]

    def encode_array(self, const int64_t[:, ::1] rows):
        """Ids for a matrix of integer tokens with a sentence in each row."""
        result = np.full((rows.shape[0], rows.shape[1] + 1), SENTENCE_END, np.int32)
        cdef int32_t[:, ::1] ids = result
        cdef Py_ssize_t row, column
        with nogil:
            for row in range(rows.shape[0]):
                for column in range(rows.shape[1]):
                    ids[row, column] = self.tally_integer(INTEGER_TAG, rows[row, column])
        return result.reshape(-1)

    def encode_ids(self, TokenTable other, const int32_t[::1] other_ids):
        """Ids for the tokens that have `other_ids` in another table."""
        result = np.array(other_ids)
        cdef int32_t[::1] ids = result
        cdef Py_ssize_t i
        with nogil:
            for i in range(ids.shape[0]):
                if ids[i] >= 0:
                    ids[i] = self.tally(other.arena + other.entries[ids[i]].offset, other.entries[ids[i]].length)
        return result

    def absorb(self, TokenTable other, const int64_t[::1] chosen):
        """Add the tokens of `other` that have the `chosen` ids, with their counts. Returns their ids here."""
        result = np.empty(chosen.shape[0], np.int32)
        cdef int32_t[::1] ids = result
        cdef Py_ssize_t i, known
        cdef Entry entry
        cdef const uint8_t* token
        with nogil:
            for i in range(chosen.shape[0]):
                entry, known = other.entries[chosen[i]], self.count
                token = other.arena + entry.offset
                ids[i] = self.find(token, entry.length, head_of(token, entry.length))
                if not self.frozen:
                    self.tallies[ids[i]] += other.tallies[chosen[i]]
                    if ids[i] == known or entry.first < self.entries[ids[i]].first:
                        self.entries[ids[i]].first = entry.first
        return result

    def counts(self):
        return np.array(<int64_t[:self.capacity]>self.tallies)[:self.count]

    def in_corpus_order(self):
        """Every id, in the order in which the tokens first appeared."""
        entries = np.asarray(<int64_t[:self.capacity, :3]><int64_t*>self.entries)
        return np.argsort(entries[:self.count, 0], kind="stable")

    def keys(self, const int64_t[::1] ids):
        """The tokens that have these ids."""
        cdef list keys = [], objects = list(self.objects)
        cdef const uint8_t* token
        cdef Py_ssize_t i, place, length
        cdef uint64_t value
        for i in range(ids.shape[0]):
            token, length = self.arena + self.entries[ids[i]].offset, self.entries[ids[i]].length
            if length and token[0] >= OBJECT_TAG:
                value = 0
                for place in range(1, length):
                    value |= <uint64_t>token[place] << (8 * (place - 1))
                keys.append(<int64_t>value if token[0] == INTEGER_TAG else objects[value])
            else:
                keys.append(PyUnicode_DecodeUTF8(<const char*>token, length, "surrogatepass"))
        return keys


cdef inline void enqueue(TokenTable table, Waiting* entry, ascii_token, int32_t* id) noexcept:
    entry.token, entry.length = <const uint8_t*>PyUnicode_DATA(ascii_token), PyUnicode_GET_LENGTH(ascii_token)
    entry.head, entry.id = head_of(entry.token, entry.length), id
    prefetch(table.slots + (home_of(entry.head, entry.length + 1) & table.mask))


cdef inline Py_ssize_t look_up(TokenTable table, const Waiting* waiting, Py_ssize_t queued) except -1:
    """Give the waiting tokens their ids. Returns 0, the number that still wait."""
    cdef Py_ssize_t i
    for i in range(queued):
        waiting[i].id[0] = table.tally_hashed(waiting[i].token, waiting[i].length, waiting[i].head)
    return 0


def translate(int32_t[::1] ids, const int32_t[::1] new_ids):
    """Replace each id by `new_ids[id]`, in place. Markers stay."""
    cdef Py_ssize_t i
    with nogil:
        for i in range(ids.shape[0]):
            if ids[i] >= 0:
                ids[i] = new_ids[ids[i]]


def limit_sentences(ids_array, int64_t open_length, int64_t limit):
    """Fit a piece of text to those before it, whose last sentence so far has `open_length` tokens.

    Drops a sentence end that ends nothing, and adds one wherever a sentence would pass `limit`.
    Returns the ids and the new `open_length`.
    """
    if open_length == 0 and len(ids_array) and ids_array[0] == SENTENCE_END:
        ids_array = ids_array[1:]
    cdef const int32_t[::1] ids = ids_array
    cdef Py_ssize_t reach, end, at = 0, length = ids.shape[0]
    cdef list cuts = []
    while True:
        # Jump as far as the open sentence may go, and look back from there for an end.
        reach = min(at + limit - open_length + 1, length)
        end = reach
        while end > at and ids[end - 1] != SENTENCE_END:
            end -= 1
        if end > at:
            at, open_length = end, 0
        elif open_length + reach - at > limit:
            cuts.append(reach - 1)
            at, open_length = reach - 1, 0
        else:
            return (np.insert(ids_array, cuts, SENTENCE_END) if cuts else ids_array), open_length + reach - at
