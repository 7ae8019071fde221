"""Reads and writes the rows of word2vec's text and binary formats."""

from libc.math cimport fabs, fabsf, isfinite, pow, signbit
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memchr, memcpy

import numpy as np

ctypedef fused real:
    float
    double

cdef enum:
    MAX_POWER = 308
    MAX_FLOAT_TEXT = 17  # "-0.000123456789" or "-1.23456789e-38", after a space

cdef double POWERS_OF_TEN[MAX_POWER + 1]
for power in range(MAX_POWER + 1):
    POWERS_OF_TEN[power] = float(f"1e{power}")


cdef inline double times_power_of_ten(double value, int64_t power) noexcept nogil:
    if -MAX_POWER <= power < 0:
        return value / POWERS_OF_TEN[-power]
    return value * (POWERS_OF_TEN[power] if 0 <= power <= MAX_POWER else pow(10, power))


cdef inline bint is_blank(uint8_t byte) noexcept nogil:
    return byte == c" " or byte == c"\t" or byte == c"\r"


cdef inline bint is_digit(uint8_t byte) noexcept nogil:
    return <uint8_t>(byte - c"0") < 10


cdef inline const uint8_t* parse_number(const uint8_t* at, double* value, bint exact) noexcept nogil:
    """Parse a plain decimal number. Returns its end, or NULL to leave it to Python's `float`.

    The result is correctly rounded up to 15 digits and 10**22. Past that it may be a unit off in the
    last place, which float32 hardly ever sees; `exact` refuses those.
    """
    cdef bint negative = at[0] == c"-"
    cdef uint64_t digits = 0
    cdef int64_t power = 0, exponent = 0
    cdef bint seen = False
    at += negative
    while is_digit(at[0]):
        if digits >= 1000000000000000000ULL:
            return NULL
        digits, seen = digits * 10 + (at[0] - c"0"), True
        at += 1
    if at[0] == c".":
        at += 1
        while is_digit(at[0]):
            if digits < 1000000000000000000ULL:
                digits, seen = digits * 10 + (at[0] - c"0"), True
                power -= 1
            at += 1
    if at[0] | 0x20 == c"e":
        exponent = 1 - 2 * (at[1] == c"-")
        at += 1 + (at[1] == c"-" or at[1] == c"+")
        if not is_digit(at[0]):
            return NULL
        if is_digit(at[1]):
            power += exponent * ((at[0] - c"0") * 10 + at[1] - c"0")
            at += 2
        else:
            power += exponent * (at[0] - c"0")
            at += 1
    if not seen or (exact and (digits >> 53 or not -22 <= power <= 22)):
        return NULL
    value[0] = times_power_of_ten(<double>digits, power) * (1 - 2 * negative)
    return at


def parse_text_rows(bytes text, real[:, ::1] rows):
    """Parse each line of `text` that is a key and then a finite number for each column of `rows`.

    Every line must end in a newline. Returns a table with an entry for each line that is not blank:
    its number from 0, its start, the end of its key, and its end. Where a line is anything else, its
    key ends at -1 and its row is left for the caller. Stops when `rows` is full.
    """
    cdef const uint8_t* begin = text
    cdef const uint8_t* end = begin + len(text)
    cdef const uint8_t* at = begin
    cdef const uint8_t* line_end
    cdef Py_ssize_t count = 0, line = 0, column
    cdef double value = 0
    result = np.empty((rows.shape[0], 4), np.int64)
    cdef int64_t[:, ::1] lines = result
    with nogil:
        while at < end and count < rows.shape[0]:
            line_end = <const uint8_t*>memchr(at, c"\n", end - at)
            if line_end == NULL:
                break
            while is_blank(at[0]):
                at += 1
            if at < line_end:
                lines[count, 0], lines[count, 1], lines[count, 3] = line, at - begin, line_end - begin
                while at < line_end and not is_blank(at[0]):
                    at += 1
                lines[count, 2] = at - begin
                for column in range(rows.shape[1]):
                    while is_blank(at[0]):
                        at += 1
                    at = parse_number(at, &value, real is double)
                    rows[count, column] = <real>value
                    if at == NULL or not (at == line_end or is_blank(at[0])) or not isfinite(<real>value):
                        at = NULL
                        break
                while at != NULL and is_blank(at[0]):
                    at += 1
                if at != line_end:
                    lines[count, 2] = -1
                count += 1
            at = line_end + 1
            line += 1
    return result[:count]


def parse_binary_rows(bytes data, float[:, ::1] rows):
    """Parse whole records, each a key, a space and a row's bytes, until `data` or `rows` runs out.

    Returns the keys and the number of bytes used.
    """
    cdef const char* begin = data
    cdef const char* end = begin + len(data)
    cdef const char* at = begin
    cdef const char* space
    cdef Py_ssize_t row, width = rows.shape[1] * sizeof(float)
    cdef list keys = []
    for row in range(rows.shape[0]):
        space = <const char*>memchr(at, c" ", end - at)
        if space == NULL or end - space - 1 < width:
            break
        while at[0] == c"\n":
            at += 1
        keys.append(at[:space - at])
        memcpy(&rows[row, 0], space + 1, width)
        at = space + 1 + width
    return keys, at - begin


cdef inline char* format_float(char* out, float value) noexcept nogil:
    """Write a finite value with the fewest of 6 to 9 digits that read back as exactly that value."""
    cdef float magnitude = fabsf(value)
    cdef uint32_t bits, digits, shorter
    cdef int exponent, count, i
    cdef double scaled
    cdef char text[24]
    out[0] = c"-"
    out += signbit(value) != 0
    if magnitude == 0:
        memcpy(out, b"0.0", 3)
        return out + 3

    memcpy(&bits, &magnitude, 4)
    exponent = (((<int>(bits >> 23) - 127) * 1233 + 64 * 4096) >> 12) - 64  # log10, perhaps one short
    scaled = times_power_of_ten(magnitude, 8 - exponent)
    while fabs(scaled - 549999999.75) > 449999999.75:  # outside [1e8, 1e9 - 0.5]
        exponent += 1 if scaled > 5e8 else -1
        scaled = times_power_of_ten(magnitude, 8 - exponent)
        if 99999999.5 <= scaled < 1e8:
            break
    digits = <uint32_t>(scaled + 0.5)
    for i in range(1, 4):
        shorter = <uint32_t>(scaled / POWERS_OF_TEN[i] + 0.5)
        if <float>times_power_of_ten(shorter, exponent - 8 + i) == magnitude:
            digits = shorter * <uint32_t>POWERS_OF_TEN[i]
    if digits == 1000000000:
        digits, exponent = 100000000, exponent + 1

    count = 0
    for i in range(8, -1, -1):
        text[i] = c"0" + digits % 10
        count = max(count, (i + 1) * (digits % 10 != 0))
        digits //= 10
    if -4 <= exponent < 0:
        memcpy(out, b"0.000", 5)
        memcpy(out + 1 - exponent, text, 9)
        return out + 1 - exponent + count
    if 0 <= exponent < 8:
        memcpy(out, text, 8)
        out[exponent + 1] = c"."
        memcpy(out + exponent + 2, text + exponent + 1, 8 - exponent)
        return out + max(count, exponent + 2) + 1
    out[0], out[1] = text[0], c"."
    memcpy(out + 2, text + 1, 8)
    out += count + (count > 1)
    out[0], out[1] = c"e", (c"-" if exponent < 0 else c"+")
    out[2], out[3] = c"0" + abs(exponent) // 10, c"0" + abs(exponent) % 10
    return out + 4


def format_rows(list keys, const float[:, ::1] rows, bint binary):
    """The records for finite `rows` under `keys`, which are bytes."""
    cdef bytes joined = b"".join(keys)
    cdef int64_t[::1] lengths = np.fromiter(map(len, keys), np.int64, rows.shape[0])
    cdef Py_ssize_t row, column, size = rows.shape[1]
    cdef Py_ssize_t width = size * (4 if binary else <int>MAX_FLOAT_TEXT) + 2
    result = np.empty(len(joined) + rows.shape[0] * width + 1, np.uint8)
    cdef uint8_t[::1] buffer = result
    cdef char* begin = <char*>&buffer[0]
    cdef char* out = begin
    cdef const char* key = joined
    with nogil:
        for row in range(rows.shape[0]):
            memcpy(out, key, lengths[row])
            out += lengths[row]
            key += lengths[row]
            if binary:
                out[0] = c" "
                memcpy(out + 1, &rows[row, 0], 4 * size)
                out += 1 + 4 * size
            else:
                for column in range(size):
                    out[0] = c" "
                    out = format_float(out + 1, rows[row, column])
            out[0] = c"\n"
            out += 1
    return result[:out - begin].data
