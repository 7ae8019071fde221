# One query against many rows. Included once for each instruction set, after tiled.pxi and loops.pxi.


cdef inline void add_cosine_terms(const float** rows, const float* unit, Py_ssize_t offset, vec* sums, bint ragged,
                                  int count) noexcept nogil:
    cdef vec row, query = load(unit + offset, ragged, count)
    cdef int i
    for i in range(4):
        prefetch(rows[4 + i] + offset)
        row = vec_in_register(load(rows[i] + offset, ragged, count))
        sums[i] += row * query
        sums[4 + i] += row * row


def cosines(const float[:, ::1] vectors, const float[::1] unit, float[::1] out):
    """Each row's cosine with a unit vector, or 0 for a zero row.

    The pass is bound by memory, so measuring each row on the way is nearly free, and no stored
    norm can go stale.
    """
    cdef Py_ssize_t offset, start = 0, count = vectors.shape[0], size = vectors.shape[1]
    cdef Py_ssize_t ahead = 4 + 512 // size
    cdef const float* rows[8]  # four to score, and four to prefetch
    cdef vec sums[8]
    cdef float dots[LANES]
    cdef float squares[LANES]
    cdef int i, lane
    with nogil:
        while start < count:
            for i in range(4):
                rows[i] = &vectors[min(start + i, count - 1), 0]
                rows[4 + i] = &vectors[min(start + i + ahead, count - 1), 0]
                sums[i] = sums[4 + i] = vec_splat(0)
            offset = 0
            while offset + LANES <= size:
                add_cosine_terms(rows, &unit[0], offset, sums, False, 0)
                offset += LANES
            if offset < size:
                add_cosine_terms(rows, &unit[0], offset, sums, True, size - offset)
            vec_store(dots, vec_add_pairs(vec_add_pairs(sums[0], sums[1]), vec_add_pairs(sums[2], sums[3])))
            vec_store(squares, vec_add_pairs(vec_add_pairs(sums[4], sums[5]), vec_add_pairs(sums[6], sums[7])))
            for lane in range(4, LANES):
                dots[lane % 4] += dots[lane]
                squares[lane % 4] += squares[lane]
            for i in range(min(count - start, 4)):
                out[start + i] = dots[i] / sqrtf(squares[i]) if squares[i] != 0 else 0
            start += 4
