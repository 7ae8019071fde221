"""Finds a query's words and phrases in a stream of word ids.

`tokens` has each document's ids and then 0, and `starts` says where each begins. A query numbers its
distinct words from 1; `slots` gives that number for each id, or 0.
"""

cimport cython
from cpython.unicode cimport Py_UNICODE_ISSPACE, PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData
from libc.stdint cimport int32_t, int64_t

import numpy as np

ctypedef fused index_t:
    int32_t
    int64_t

cdef enum:
    SNIPPET_LENGTH = 200  # characters
    LONGEST_TRIM = 20  # characters that a snippet gives up to begin or end with a whole word


def sum_rows(const index_t[::1] indptr, const index_t[::1] indices, const float[::1] data, const Py_ssize_t[::1] rows,
             const float[::1] weights, Py_ssize_t width):
    """The weighted sum of some rows of a CSR matrix. SciPy takes longer to set that up than to do it."""
    sums_array = np.zeros(width, np.float32)
    cdef float[::1] sums = sums_array
    cdef Py_ssize_t i, entry
    with cython.boundscheck(True):  # the matrix may have come from a file
        for i in range(rows.shape[0]):
            for entry in range(indptr[rows[i]], indptr[rows[i] + 1]):
                sums[indices[entry]] += weights[i] * data[entry]
    return sums_array


def positions_by_word(const int32_t[::1] tokens, const int64_t[::1] firsts):
    """The positions in `tokens`, sorted by id. Those of each id start at its entry of `firsts`."""
    positions_array = np.empty(tokens.shape[0], np.int32)
    cdef int32_t[::1] positions = positions_array
    cdef int64_t[::1] ends = np.array(firsts)
    cdef Py_ssize_t at
    with nogil:
        for at in range(tokens.shape[0]):
            positions[ends[tokens[at]]] = <int32_t>at
            ends[tokens[at]] += 1
    return positions_array


def excerpt(str text not None, Py_ssize_t start, Py_ssize_t stop):
    """Up to SNIPPET_LENGTH characters around `text[start:stop]`, with one space for each run of white space."""
    cdef Py_ssize_t begin = 0, end, space, at, size = 0
    cdef Py_UCS4[SNIPPET_LENGTH] line
    cdef Py_UCS4 character
    cdef bint is_space, follows_space = True
    if stop > SNIPPET_LENGTH:
        begin = max(min(start - max(SNIPPET_LENGTH - (stop - start), 0) // 3, len(text) - SNIPPET_LENGTH), 0)
    end = min(begin + SNIPPET_LENGTH, len(text))
    # Cut between words, where the script has spaces.
    if begin:
        space = text.find(" ", begin - 1, min(start, begin + LONGEST_TRIM))
        begin = space + 1 if space >= 0 else begin
    if end < len(text):
        space = text.rfind(" ", max(stop, end - LONGEST_TRIM), end + 1)
        end = space if space >= 0 else end
    for at in range(begin, end):
        character = text[at]
        is_space = Py_UNICODE_ISSPACE(character)
        line[size] = 32 if is_space else character
        size += not (is_space & follows_space)
        follows_space = is_space
    return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, line, size - (size and follows_space))


cdef inline Py_ssize_t document_at(const int64_t[::1] starts, Py_ssize_t position, Py_ssize_t low) noexcept nogil:
    cdef Py_ssize_t high = starts.shape[0] - 1, middle
    while high - low > 1:
        middle = (low + high) // 2
        if starts[middle] <= position:
            low = middle
        else:
            high = middle
    return low


cdef class Matcher:
    """One query, matched against the stream."""

    cdef const int32_t[::1] tokens, slots, query
    cdef const int64_t[::1] starts

    def __init__(self, tokens, starts, slots, query):
        self.tokens, self.starts, self.slots, self.query = tokens, starts, slots, query

    def add_to_holders(self, float[::1] scores, float amount, Py_ssize_t first, Py_ssize_t length, Py_ssize_t anchor,
                       const int32_t[::1] positions):
        """Add `amount` to the score of each document that holds the `length` words from the query's `first`.

        `positions` are those of the query's word at `anchor`, in order.
        """
        cdef Py_ssize_t i, start, matched, document = 0, done = 0
        with nogil:
            for i in range(positions.shape[0]):
                start, matched = positions[i] - (anchor - first), 0
                if start < done:
                    continue
                # The 0 that ends each document matches nothing, so this stays inside the stream.
                while matched < length and self.slots[self.tokens[start + matched]] == self.query[first + matched]:
                    matched += 1
                if matched == length:
                    document = document_at(self.starts, start, document)
                    scores[document] += amount
                    done = self.starts[document + 1]

    def best_passages(self, list documents, const double[::1] weights, Py_ssize_t width):
        """For each document, the first and last word of its best passage of up to `width` words, or None.

        A passage is worth the `weights` of its distinct slots. Its longest run of words in the query's
        order multiplies that by its length. Of equal passages the shortest wins, and then the first.
        """
        cdef int64_t[::1] seen_from = np.full(weights.shape[0], -1, np.int64)
        cdef int64_t[::1] first_place = np.zeros(weights.shape[0], np.int64)
        cdef Py_ssize_t document, begin, end, start, at, place, run, longest, best_start, best_last
        cdef int32_t slot
        cdef double weight, best
        for at in reversed(range(self.query.shape[0])):
            first_place[self.query[at]] = at
        passages = []
        for document in documents:
            begin, end = self.starts[document], self.starts[document + 1] - 1
            best, best_start, best_last = 0, 0, 0
            for start in range(begin, end):
                slot = self.slots[self.tokens[start]]
                if slot == 0 or (weights[slot] == 0 and self.slots[self.tokens[start + 1]] == 0):
                    continue
                weight, place, run, longest = 0, 0, 0, 0
                for at in range(start, min(start + width, end)):
                    slot = self.slots[self.tokens[at]]
                    if slot == 0:
                        run = 0
                        continue
                    if run and place < self.query.shape[0] and self.query[place] == slot:
                        place, run = place + 1, run + 1
                    else:
                        place, run = first_place[slot] + 1, 1
                    longest = max(longest, run)
                    if seen_from[slot] != start:
                        seen_from[slot] = start
                        weight += weights[slot]
                    if weight * longest > best or (weight * longest == best and at - start < best_last - best_start):
                        best, best_start, best_last = weight * longest, start, at
            passages.append((best_start - begin, best_last - begin) if best else None)
        return passages
