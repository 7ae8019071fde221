# A tile: up to HEIGHT neighbouring words that train in one block, and the windows around them.

from .kernel cimport Chunk
from .simd cimport quad, quad_abs, quad_load, quad_of, quad_splat, quad_store, quad_where_less


cdef struct Tile:
    # Each quad, and each array of HEIGHT floats, holds one number for each of its words.
    Py_ssize_t at
    int count
    Py_ssize_t first  # the positions that their windows cover
    Py_ssize_t last
    float before[HEIGHT]  # the positions just outside each window, counted from `at`
    float after[HEIGHT]


cdef inline void place_tile(Tile* tile, const Chunk* chunk, Py_ssize_t at, int count) noexcept nogil:
    cdef int row
    cdef Py_ssize_t place
    cdef float before[HEIGHT]
    cdef float after[HEIGHT]
    tile.at = tile.first = tile.last = at
    tile.count = count
    for row in range(HEIGHT):
        before[row], after[row] = row - 1, row + 1
        if row < count:
            place = at + row
            before[row], after[row] = chunk.first[place] - at - 1, chunk.last[place] - at + 1
            tile.first = min(tile.first, chunk.first[place])
            tile.last = max(tile.last, chunk.last[place])
    quad_store(tile.before, quad_of(before[0], before[1], before[2], before[3]))
    quad_store(tile.after, quad_of(after[0], after[1], after[2], after[3]))


cdef inline quad distances(quad offset) noexcept nogil:
    """How far each word of a tile is from position `at + offset`."""
    return quad_abs(offset - quad_of(0, 1, 2, 3))


cdef inline quad only_row(int row, quad weights) noexcept nogil:
    return quad_where_less(distances(quad_splat(row)), quad_splat(1), weights)


cdef inline quad where_context(const Tile* tile, quad offset, quad weights) noexcept nogil:
    """`weights` for the words that have position `at + offset` as context, and 0 for the others."""
    weights = quad_where_less(quad_splat(0), distances(offset), weights)
    weights = quad_where_less(quad_load(tile.before), offset, weights)
    return quad_where_less(offset, quad_load(tile.after), weights)


cdef inline int height_for(int count) noexcept nogil:
    """The lowest compiled block that holds `count` hidden rows."""
    return count + (count == 3)


cdef inline Py_ssize_t round_up(float value) noexcept nogil:
    # The allowance keeps rounding error in a sum of weights from adding one.
    return <Py_ssize_t>(value + <float>0.999)
