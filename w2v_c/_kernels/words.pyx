"""Finds the words of a text, given the role of each character."""

cimport cython
from cpython.mem cimport PyMem_Calloc, PyMem_Free, PyMem_Malloc
from cpython.unicode cimport (
    PyUnicode_4BYTE_KIND,
    PyUnicode_DATA,
    PyUnicode_FromKindAndData,
    PyUnicode_KIND,
    PyUnicode_READ,
    PyUnicode_Substring,
)
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

import unicodedata

import numpy as np


cpdef enum Role:
    UNKNOWN  # not looked up yet
    GAP  # ends a word
    LINE_END  # a gap that `spaced` keeps
    LETTER
    UNSPACED  # a letter of a script that is written without spaces
    MARK  # belongs to the letter before it
    INVISIBLE  # stays inside a word, but not at its ends


cdef enum:
    FIRST_MARK = 0x300  # text of only lower code points is always in NFC
    CACHE_BITS = 16
    SKIP_BLOCK = 64  # characters
    LONGEST_CLUSTER = 30  # that is judged alone; the time grows with the square of its length

cdef uint64_t composed_clusters[1 << CACHE_BITS]  # the hashes of some that are known to be in NFC


cdef struct Cursor:
    const void* data
    int kind
    Py_ssize_t length
    Py_ssize_t start, stop  # of the latest word
    Py_ssize_t resume  # where the search for the next word begins
    Py_ssize_t marks  # how many characters of the latest word are not letters


cdef inline Cursor cursor_on(str text):
    return Cursor(PyUnicode_DATA(text), PyUnicode_KIND(text), len(text), 0, 0, 0, 0)


cdef inline uint32_t character(const Cursor* cursor, Py_ssize_t at) noexcept:
    return <uint32_t>PyUnicode_READ(cursor.kind, <void*>cursor.data, at)


@cython.final
cdef class Splitter:
    """Splits text into runs of letters, and runs of unspaced letters into overlapping pairs.

    `role_of(character)` gives a `Role`, and is asked once for each distinct character.
    """

    cdef uint8_t* roles
    cdef object role_of

    def __cinit__(self, role_of):
        self.role_of = role_of
        self.roles = <uint8_t*>PyMem_Calloc(0x110000, 1)
        if self.roles == NULL:
            raise MemoryError()

    def __dealloc__(self):
        PyMem_Free(self.roles)

    cdef int learn(self, uint32_t code) except -1:
        self.roles[code] = self.role_of(chr(code))
        return self.roles[code]

    cdef inline int role_at(self, const Cursor* cursor, Py_ssize_t at) except -1:
        if at >= cursor.length:
            return GAP
        cdef uint32_t code = character(cursor, at)
        return self.roles[code] if self.roles[code] != UNKNOWN else self.learn(code)

    cdef inline Py_ssize_t take_letter(self, Cursor* cursor, Py_ssize_t at) except -1:
        """Extend the word over the letter at `at` and its marks. Return where the next letter would be."""
        cursor.stop = at = at + 1
        cdef Py_ssize_t first_mark = at
        cdef int role = self.role_at(cursor, at)
        while role >= MARK:
            at += 1
            if role == MARK:
                cursor.stop = at
            role = self.role_at(cursor, at)
        cursor.marks += cursor.stop - first_mark
        return at

    cdef inline int next_word(self, Cursor* cursor) except -1:
        """Move the cursor to the next word, or return 0 at the end of the text."""
        cdef Py_ssize_t at = cursor.resume, second
        cdef int role = self.role_at(cursor, at)
        while role != LETTER and role != UNSPACED:
            if at >= cursor.length:
                return 0
            at += 1
            role = self.role_at(cursor, at)
        cursor.start, cursor.marks = at, 0
        if role == LETTER:
            while role == LETTER:
                while role == LETTER:
                    at += 1
                    role = self.role_at(cursor, at)
                cursor.stop = at
                if role >= MARK:
                    at = self.take_letter(cursor, at - 1)
                    role = self.role_at(cursor, at)
        else:
            at = second = self.take_letter(cursor, at)
            if self.role_at(cursor, second) == UNSPACED:
                at = self.take_letter(cursor, second)
                if self.role_at(cursor, at) == UNSPACED:
                    at = second
        cursor.resume = at
        return 1

    def is_composed(self, str text not None):
        """Whether `text` is in NFC, judging each distinct letter with its marks only once.

        `unicodedata.is_normalized` normalises all of a text that has a mark which might compose, as Tamil always does.
        """
        cdef Cursor cursor = cursor_on(text)
        cdef Py_ssize_t at, start = 0
        cdef uint64_t cluster = 0
        cdef uint32_t code
        for at in range(cursor.length):
            code = character(&cursor, at)
            if code < FIRST_MARK or self.role_at(&cursor, at) < MARK:
                start, cluster = at, 0
            cluster = (cluster + code) * 0x9E3779B97F4A7C15ULL
            if code >= FIRST_MARK and composed_clusters[cluster >> (64 - CACHE_BITS)] != cluster:
                if at - start > LONGEST_CLUSTER:
                    return unicodedata.is_normalized("NFC", text)
                if not unicodedata.is_normalized("NFC", PyUnicode_Substring(text, start, at + 1)):
                    return False
                composed_clusters[cluster >> (64 - CACHE_BITS)] = cluster
        return True

    def words(self, str text not None, double min_length=0, double max_length=float("inf")):
        """The words of at least `min_length` characters and, marks aside, at most `max_length`."""
        cdef Cursor cursor = cursor_on(text)
        cdef list found = []
        while self.next_word(&cursor):
            if min_length <= cursor.stop - cursor.start <= max_length + cursor.marks:
                found.append(PyUnicode_Substring(text, cursor.start, cursor.stop))
        return found

    def spans(self, str text not None, Py_ssize_t count):
        """A row of (start, stop) for each of the first `count` words."""
        cdef Cursor cursor = cursor_on(text)
        spans_array = np.empty((min(count, cursor.length), 2), np.int64)
        cdef int64_t[:, ::1] spans = spans_array
        cdef Py_ssize_t row = 0
        while row < spans.shape[0] and self.next_word(&cursor):
            spans[row, 0], spans[row, 1] = cursor.start, cursor.stop
            row += 1
        return spans_array[:row]

    cdef Py_ssize_t skip_ascii_words(self, Cursor* cursor, Py_ssize_t count) except -1:
        """Move the cursor past up to `count` words of ASCII text, and return how many.

        Counting their ends a block at a time has no branch to mispredict at each word.
        """
        cdef const uint8_t* data = <const uint8_t*>cursor.data
        cdef Py_ssize_t skipped = 0, ends, at
        cdef bint in_word = False, is_letter
        for at in range(128):
            if self.roles[at] == UNKNOWN:
                self.learn(at)
        while cursor.resume + SKIP_BLOCK <= cursor.length:
            ends = 0
            for at in range(cursor.resume, cursor.resume + SKIP_BLOCK):
                is_letter = self.roles[data[at]] == LETTER
                ends += in_word > is_letter
                in_word = is_letter
            if skipped + ends >= count:
                break
            skipped += ends
            cursor.resume += SKIP_BLOCK
        while cursor.resume and self.roles[data[cursor.resume - 1]] == LETTER:  # its end has not been counted
            cursor.resume -= 1
        return skipped

    def span(self, str text not None, Py_ssize_t first, Py_ssize_t last):
        """Where the word numbered `first` starts, and where that numbered `last` stops."""
        cdef Cursor cursor = cursor_on(text)
        cdef Py_ssize_t start = 0, number = self.skip_ascii_words(&cursor, first) if text.isascii() else 0
        while number <= last and self.next_word(&cursor):
            if number == first:
                start = cursor.start
            number += 1
        return start, cursor.stop

    def spaced(self, str text not None):
        """The line ends of `text`, and its words with a space after each."""
        cdef Cursor cursor = cursor_on(text)
        cdef Py_ssize_t size = 0, done = 0, at
        cdef bint has_word = True
        # A character can be in two pairs, and be followed by a space.
        cdef uint32_t* output = <uint32_t*>PyMem_Malloc((3 * cursor.length + 1) * sizeof(uint32_t))
        if output == NULL:
            raise MemoryError()
        try:
            while has_word:
                has_word = self.next_word(&cursor)
                for at in range(done, cursor.start if has_word else cursor.length):
                    if self.role_at(&cursor, at) == LINE_END:
                        output[size] = character(&cursor, at)
                        size += 1
                if has_word:
                    for at in range(cursor.start, cursor.stop):
                        output[size] = character(&cursor, at)
                        size += 1
                    output[size] = ord(" ")
                    size += 1
                    done = cursor.stop
            return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, output, size)
        finally:
            PyMem_Free(output)
