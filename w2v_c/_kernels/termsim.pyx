"""Chooses the entries of a term similarity matrix, a column at a time, within each column's limits."""

from libc.math cimport fabs
from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free, realloc

import numpy as np


cdef struct Entry:
    int32_t row
    int32_t column
    double value
    int64_t previous  # the last entry before it in the same row, or -1


cdef class TermEntries:
    """The entries off the diagonal. In a symmetric matrix, each stands for its mirror image too."""

    cdef Entry* entries
    cdef int64_t size, capacity
    cdef bint symmetric, dominant
    cdef int32_t[::1] free_places
    cdef int32_t[::1] paired_with  # the last column that was seen to hold each row
    cdef int64_t[::1] last_in_row
    cdef double[::1] sums
    cdef readonly object room  # how many more entries each column may take

    def __init__(self, int order, int limit, bint symmetric, bint dominant):
        self.symmetric, self.dominant = symmetric, dominant
        self.free_places = self.room = np.full(order, limit, np.int32)
        self.paired_with = np.full(order, -1, np.int32)
        self.last_in_row = np.full(order, -1, np.int64)
        self.sums = np.zeros(order)

    def __dealloc__(self):
        free(self.entries)

    cdef int reserve(self, int64_t more) except -1:
        cdef Entry* grown
        if self.size + more > self.capacity:
            grown = <Entry*> realloc(self.entries, 2 * (self.size + more) * sizeof(Entry))
            if grown == NULL:
                raise MemoryError()
            self.entries, self.capacity = grown, 2 * (self.size + more)
        return 0

    cdef inline bint takes(self, int32_t column, double value) noexcept:
        return self.free_places[column] > 0 and not (self.dominant and self.sums[column] + fabs(value) >= 1)

    cdef inline void charge(self, int32_t column, double value) noexcept:
        self.free_places[column] -= 1
        self.sums[column] += fabs(value)

    def fill(
        self,
        const int32_t[::1] columns,
        const int32_t[:, ::1] neighbours,
        const double[:, ::1] values,
        const int32_t[:, ::1] visits,
    ):
        """Offer each column its nearest `neighbours`, as many as it has room for.

        Neighbours come best first. A neighbour of -1 uses up a place in that list, and the column's own
        term does not. `visits` gives the order in which the places are tried.
        """
        cdef Py_ssize_t number, step, place, offered, width = neighbours.shape[1]
        cdef int32_t column, row
        cdef int64_t entry
        cdef double value
        for number in range(columns.shape[0]):
            column = columns[number]
            offered = min(self.free_places[column], width)
            for place in range(offered):
                if neighbours[number, place] == column:
                    offered += 1
                    break
            self.reserve(offered)
            self.paired_with[column] = column
            entry = self.last_in_row[column] if self.symmetric else -1
            while entry >= 0:
                self.paired_with[self.entries[entry].column] = column
                entry = self.entries[entry].previous
            for step in range(width):
                place = visits[number, step]
                row, value = neighbours[number, place], values[number, place]
                if place >= offered or row < 0 or self.paired_with[row] == column:
                    continue
                if not self.takes(column, value) or (self.symmetric and not self.takes(row, value)):
                    continue
                self.charge(column, value)
                if self.symmetric:
                    self.charge(row, value)
                self.entries[self.size] = Entry(row, column, value, self.last_in_row[row])
                self.paired_with[row], self.last_in_row[row] = column, self.size
                self.size += 1

    def arrays(self):
        """Return the values, rows and columns of the entries."""
        values, rows, columns = np.empty(self.size), np.empty(self.size, np.int32), np.empty(self.size, np.int32)
        cdef double[::1] value_view = values
        cdef int32_t[::1] row_view = rows, column_view = columns
        cdef int64_t entry
        for entry in range(self.size):
            value_view[entry] = self.entries[entry].value
            row_view[entry], column_view[entry] = self.entries[entry].row, self.entries[entry].column
        return values, rows, columns
