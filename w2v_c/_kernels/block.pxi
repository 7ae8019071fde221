# The one update that every model reduces to, on a few hidden rows X and a list of weight rows Y:
#
#     G = alpha * (positive - total * sigmoid(X Y^T))      error += G Y      Y += G^T X
#
# Arguments named `height`, `width`, `ragged`, `reads` and `writes` must be constants: each call is
# inlined and unrolled into a loop of its own that keeps its tile in registers.

from .common cimport prefetch_to_write
from .simd cimport (
    LANES, REGISTERS, vec, vec_abs, vec_add_pairs, vec_add_quads, vec_in_register, vec_load, vec_load_first,
    vec_splat, vec_store, vec_store_first, vec_times_sign,
)


cdef enum:
    HEIGHT = 4  # the most hidden rows in a block
    MAX_COLUMNS = 160
    MAX_COMING = 1024


cdef struct Block:
    float* hidden  # HEIGHT rows, `stride` apart, padded with zeros
    float* error  # the same shape
    float* zeros  # a row to pad a tile with
    Py_ssize_t size  # of the weight rows, with any padding
    Py_ssize_t stride
    Py_ssize_t lines  # the most cache lines that a row lies on
    Py_ssize_t columns
    float* rows[MAX_COLUMNS + 16]
    float* positive  # these three are indexed [column * height + hidden row]
    float* total
    float* gradient
    float loss[16]  # summed lane by lane
    float decisions[16]
    const float* coming[MAX_COMING]  # cache lines of later blocks
    Py_ssize_t coming_count
    Py_ssize_t coming_done
    Py_ssize_t work  # vector multiply-adds since `set_pace`
    Py_ssize_t pace  # lines to prefetch for each 65,536 of those


cdef inline vec load(const float* source, bint ragged, int count) noexcept nogil:
    return vec_load_first(source, count) if ragged else vec_load(source)


cdef inline void store(float* target, vec value, bint ragged, int count) noexcept nogil:
    if ragged:
        vec_store_first(target, value, count)
    else:
        vec_store(target, value)


cdef inline void queue_prefetch(Block* block, const float* row, Py_ssize_t size) noexcept nogil:
    """Queue a row's cache lines. They are prefetched a few at a time between the sums, as a burst would stall."""
    cdef Py_ssize_t line
    cdef const float** lines = block.coming + block.coming_count
    if block.coming_count + block.lines + 8 <= MAX_COMING:
        for line in range(8):
            lines[line] = row + 16 * line
        for line in range(8, block.lines):
            lines[line] = row + 16 * line
        block.coming_count += ((<size_t>row >> 2 & 15) + size + 15) >> 4


cdef inline void prefetch_during(Block* block, Py_ssize_t work) noexcept nogil:
    """Prefetch as many queued lines as are due during `work` vector multiply-adds."""
    cdef Py_ssize_t line, end
    block.work += work
    if block.coming_done < block.coming_count:
        end = min(block.coming_done + 3 + (work * block.pace >> 16), block.coming_count)
        for line in range(block.coming_done, end):
            prefetch_to_write(block.coming[line])
        block.coming_done = end


cdef inline void set_pace(Block* block) noexcept nogil:
    """Spread the next tile's prefetches evenly, assuming as many lines and as much work as in the last tile."""
    cdef Py_ssize_t line, left = block.coming_count - block.coming_done
    block.pace = <Py_ssize_t>(<float>65536 * block.coming_count / (block.work + 64))
    for line in range(left):
        block.coming[line] = block.coming[block.coming_done + line]
    block.coming_count = left
    block.coming_done = block.work = 0


cdef inline void add_products(const Block* block, float** rows, Py_ssize_t offset, vec* sums,
                              int height, bint ragged) noexcept nogil:
    cdef vec hidden[HEIGHT]
    cdef vec weights
    cdef int row, column
    for row in range(height):
        hidden[row] = vec_in_register(vec_load(block.hidden + row * block.stride + offset))
    for column in range(LANES // height):
        weights = load(rows[column] + offset, ragged, block.size - offset)
        for row in range(height):
            sums[column * height + row] += hidden[row] * weights


cdef inline vec score_tile(const Block* block, float** rows, int height) noexcept nogil:
    """Dot the hidden rows with as many of `rows` as fill one vector with scores."""
    # Independent sums hide the latency of a fused multiply-add, and are reduced together.
    cdef vec sums[LANES]
    cdef Py_ssize_t offset = 0
    cdef int i
    for i in range(LANES):
        sums[i] = vec_splat(0)
    while offset + LANES <= block.size:
        add_products(block, rows, offset, sums, height, False)
        offset += LANES
    if offset < block.size:
        add_products(block, rows, offset, sums, height, True)
    for i in range(LANES // 4):
        sums[i] = vec_add_pairs(vec_add_pairs(sums[4 * i], sums[4 * i + 1]),
                                vec_add_pairs(sums[4 * i + 2], sums[4 * i + 3]))
    for i in range(LANES // 8):
        sums[i] = vec_add_quads(sums[2 * i], sums[2 * i + 1])
    return vec_add_quads(sums[0], sums[1]) if LANES == 16 else sums[0]


cdef inline vec sigmoid_tail(vec margin) noexcept nogil:
    """sigmoid(-margin) within 3e-6, taking exp(x) as a Taylor series of exp(x / 16) squared four times."""
    cdef vec one = vec_splat(1)
    cdef vec x = margin * vec_splat(1.0 / 16)
    cdef vec power = one + x * (one + x * (vec_splat(0.5) + x * (vec_splat(1.0 / 6)
                                                                 + x * vec_splat(1.0 / 24))))
    for _ in range(4):
        power = power * power
    return one / (one + power)


cdef inline vec softplus_tail(vec tail) noexcept nogil:
    """-log(1 - tail) within 1e-4, for a tail of at most 0.5."""
    cdef vec rest = vec_splat(0.43890961) + tail * (vec_splat(-0.16457797) + tail * vec_splat(0.83397604))
    return tail * (vec_splat(1.00032635) + tail * (vec_splat(0.48922698) + tail * rest))


cdef inline void find_gradient(Block* block, float alpha, int height) noexcept nogil:
    cdef Py_ssize_t tile, tiles = (block.columns * height + LANES - 1) // LANES
    cdef vec half = vec_splat(0.5)
    cdef vec loss = vec_load(block.loss), decisions = vec_load(block.decisions)
    cdef vec score, margin, tail, positive, total
    for tile in range(LANES // height):
        block.rows[block.columns + tile] = block.zeros
    vec_store(block.positive + block.columns * height, vec_splat(0))
    vec_store(block.total + block.columns * height, vec_splat(0))
    for tile in range(tiles):
        prefetch_during(block, block.stride)
        vec_store(block.gradient + tile * LANES,
                  score_tile(block, block.rows + tile * (LANES // height), height))
    for tile in range(tiles):
        score = vec_load(block.gradient + tile * LANES)
        positive = vec_load(block.positive + tile * LANES)
        total = vec_load(block.total + tile * LANES)
        margin = vec_abs(score)
        tail = sigmoid_tail(margin)
        vec_store(block.gradient + tile * LANES,
                  vec_splat(alpha) * (positive - total * (half + vec_times_sign(half - tail, score))))
        loss += total * (softplus_tail(tail) + half * (score + margin)) - positive * score
        decisions += total
    vec_store(block.loss, loss)
    vec_store(block.decisions, decisions)


cdef inline void exchange_strip(Block* block, const float* sent, float* received, Py_ssize_t offset,
                                int height, int width, bint ragged, bint reads, bint writes) noexcept nogil:
    """`exchange` for `width` vectors of each row; with `ragged`, the last is partial."""
    cdef vec sent_parts[HEIGHT][3]
    cdef vec received_parts[HEIGHT][3]
    cdef vec before[3]
    cdef vec after[3]
    cdef vec weight
    cdef float* weights
    cdef const float* gradient = block.gradient
    cdef Py_ssize_t column, columns = block.columns, stride = block.stride
    cdef int row, part, rest = block.size - offset - (width - 1) * LANES
    cdef int work = height * width * (reads + writes)  # for each column
    if work <= 12:
        prefetch_during(block, columns * work)
    for row in range(height):
        for part in range(width):
            sent_parts[row][part] = vec_load(sent + row * stride + offset + part * LANES)
            received_parts[row][part] = vec_load(received + row * stride + offset + part * LANES)
    # Each row is loaded, updated and stored in turn, so a word that repeats loses no update.
    for column in range(columns):
        if work > 12 and column & 3 == 0:  # a whole strip's lines would be a burst
            prefetch_during(block, 4 * work)
        weights = block.rows[column] + offset
        for part in range(width):
            before[part] = load(weights + part * LANES, ragged and part == width - 1, rest)
            after[part] = before[part]
        for row in range(height):
            weight = vec_splat(gradient[column * height + row])
            for part in range(width):
                received_parts[row][part] += weight * before[part]
                after[part] += weight * sent_parts[row][part]
        if writes:
            for part in range(width):
                store(weights + part * LANES, after[part], ragged and part == width - 1, rest)
    if reads:
        for row in range(height):
            for part in range(width):
                vec_store(received + row * stride + offset + part * LANES, received_parts[row][part])


cdef inline void exchange(Block* block, const float* sent, float* received, int height, bint reads,
                          bint writes) noexcept nogil:
    """With `reads`, received += G Y. With `writes`, Y += G^T sent. Both use Y as it was."""
    cdef int width = max(1, min(3, (REGISTERS - 1) // ((reads + writes) * (height + 1))))
    cdef Py_ssize_t offset = 0, whole = block.size // LANES * LANES
    while offset + width * LANES <= whole:
        exchange_strip(block, sent, received, offset, height, width, False, reads, writes)
        offset += width * LANES
    if width == 3 and offset + 2 * LANES <= whole:
        exchange_strip(block, sent, received, offset, height, 2, False, reads, writes)
        offset += 2 * LANES
    if width > 1 and offset < whole:
        exchange_strip(block, sent, received, offset, height, 1, False, reads, writes)
    if whole < block.size:
        exchange_strip(block, sent, received, whole, height, 1, True, reads, writes)


cdef inline void update(Block* block, float alpha, int height, bint frozen) noexcept nogil:
    """Add to the hidden rows' errors and, unless they are `frozen`, move the weight rows."""
    find_gradient(block, alpha, height)
    if frozen:
        exchange(block, block.hidden, block.error, height, True, False)
    else:
        exchange(block, block.hidden, block.error, height, True, True)


cdef inline void clear(float* rows, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count // LANES):
        vec_store(rows + i * LANES, vec_splat(0))


cdef inline void load_hidden(Block* block, int row, const float* source, Py_ssize_t size) noexcept nogil:
    """Make `source` a hidden row, with no error yet."""
    cdef float* hidden = block.hidden + row * block.stride
    cdef float* error = block.error + row * block.stride
    cdef Py_ssize_t offset = 0
    while offset + LANES <= size:
        vec_store(hidden + offset, vec_load(source + offset))
        vec_store(error + offset, vec_splat(0))
        offset += LANES
    if offset < size:
        vec_store(hidden + offset, vec_load_first(source + offset, size - offset))
        vec_store(error + offset, vec_splat(0))


cdef inline void add_error(const Block* block, int row, float scale, float* target, Py_ssize_t size) noexcept nogil:
    cdef const float* error = block.error + row * block.stride
    cdef Py_ssize_t offset = 0
    cdef vec moved
    while offset + LANES <= size:
        vec_store(target + offset, vec_load(target + offset) + vec_splat(scale) * vec_load(error + offset))
        offset += LANES
    if offset < size:
        moved = vec_load_first(target + offset, size - offset) + vec_splat(scale) * vec_load(error + offset)
        vec_store_first(target + offset, moved, size - offset)
