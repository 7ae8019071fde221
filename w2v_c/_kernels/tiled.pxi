# The tiled kernel: lays each model out as blocks. Included once for each instruction set.

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t

from .common cimport prefetch
from .kernel cimport Chunk, Kernel, context_mass, lock_of, mass_of, take_noise
from .rows cimport peek_row, row_of
from .simd cimport quad, quad_abs, quad_load, quad_of, quad_splat, quad_store, quad_where_less

include "block.pxi"
include "means.pxi"


cdef enum:
    SPAN = 24  # context words in one skip-gram block; a wider window takes several steps
    MAX_POOL = 96  # negatives in one block; more take several steps
    MARKS = 2048
    CACHED_LEVELS = 8  # the top of the Huffman tree needs no prefetching
    REUSE = 4  # skip-gram blocks that one negative serves


cdef struct Tile:
    # Up to HEIGHT neighbouring words. Each quad holds one number for each of them.
    Py_ssize_t at
    int count
    Py_ssize_t first  # the positions that their windows cover
    Py_ssize_t last
    float before[HEIGHT]  # the positions just outside each window, counted from `at`
    float after[HEIGHT]


cdef inline void place_tile(Tile* tile, const Chunk* chunk, Py_ssize_t at) noexcept nogil:
    cdef int row
    cdef Py_ssize_t place
    cdef float before[HEIGHT]
    cdef float after[HEIGHT]
    tile.at = tile.first = tile.last = at
    tile.count = min(<Py_ssize_t>HEIGHT, chunk.end - at)
    for row in range(HEIGHT):
        before[row], after[row] = row - 1, row + 1
        if row < tile.count:
            place = at + row
            before[row], after[row] = chunk.first[place] - at - 1, chunk.last[place] - at + 1
            tile.first = min(tile.first, chunk.first[place])
            tile.last = max(tile.last, chunk.last[place])
    quad_store(tile.before, quad_of(before[0], before[1], before[2], before[3]))
    quad_store(tile.after, quad_of(after[0], after[1], after[2], after[3]))


cdef inline quad distances(quad offset) noexcept nogil:
    return quad_abs(offset - quad_of(0, 1, 2, 3))


cdef inline quad where_context(const Tile* tile, quad offset, quad weights) noexcept nogil:
    """`weights` for the words that have position `at + offset` as context, and 0 for the others."""
    weights = quad_where_less(quad_splat(0), distances(offset), weights)
    weights = quad_where_less(quad_load(tile.before), offset, weights)
    return quad_where_less(offset, quad_load(tile.after), weights)


cdef inline Py_ssize_t round_up(float value) noexcept nogil:
    # The allowance keeps rounding error in a sum of weights from adding one.
    return <Py_ssize_t>(value + <float>0.999)


@cython.final
cdef class TiledKernel(Kernel):
    cdef Block block
    cdef float alpha
    cdef float slope  # how much a context word's weight falls with each step away
    cdef float noise_weight
    cdef uint8_t mark
    cdef uint8_t marks[MARKS]  # a hashed set of the block's own words: those that hold `mark`

    def __init__(self, plan):
        super().__init__(plan)
        equip(self)
        self.noise_weight = plan.noise_weight
        self.context_is_input |= self.use_tree
        self.block.size = self.size
        self.block.stride = self.stride
        self.block.hidden = self.allocate(HEIGHT * self.stride)
        self.block.error = self.allocate(HEIGHT * self.stride)
        self.block.zeros = self.allocate(self.stride)
        self.block.lines = (self.size + 30) // 16
        self.block.positive = self.allocate(HEIGHT * MAX_COLUMNS + 16)
        self.block.total = self.allocate(HEIGHT * MAX_COLUMNS + 16)
        self.block.gradient = self.allocate(HEIGHT * MAX_COLUMNS + 16)
        if self.skip_gram and not self.use_tree and self.shrink_windows:
            # A tile computes every pair in the window anyway, so weigh each by its chance to be drawn.
            self.samples_windows = False
            self.slope = 1.0 / self.window

    # One compiled copy of the update for each height.

    cdef void update_four(self) noexcept nogil:
        update(&self.block, self.alpha, 4)

    cdef void update_two(self) noexcept nogil:
        update(&self.block, self.alpha, 2)

    cdef void update_one(self) noexcept nogil:
        update(&self.block, self.alpha, 1)

    # Negative sampling

    cdef inline void add_target(self, Py_ssize_t column, int32_t word, quad weights) noexcept nogil:
        self.block.rows[column] = row_of(self.outputs, word)
        quad_store(self.block.positive + column * HEIGHT, weights)
        quad_store(self.block.total + column * HEIGHT, weights)
        self.marks[<size_t>word % MARKS] = self.mark

    cdef quad spare(self, const Tile* tile, int32_t word, quad weights) noexcept nogil:
        """`weights`, but 0 for the hidden rows that `word` is an input of."""
        cdef Py_ssize_t at
        cdef quad offset
        for at in range(tile.first, tile.last + 1):
            if self.chunk.words[at] == word:
                offset = quad_splat(at - tile.at)
                if self.skip_gram:
                    weights = quad_where_less(quad_splat(0), distances(offset), weights)
                else:
                    weights = weights - where_context(tile, offset, weights)
        return weights

    cdef void contrast(self, const Tile* tile, const int32_t* targets, Py_ssize_t count,
                       const float* weights, int reuse) noexcept nogil:
        """Add a pool of negatives to the `count` targets in the block, and update it.

        A hidden row whose targets weigh w in all is owed w * negative draws. The pool is just large
        enough that none of its words stands for more than `noise_weight` of them, and slides along
        the stream of negatives so that each one serves `reuse` blocks.
        """
        cdef Block* block = &self.block
        cdef float heaviest = max(max(weights[0], weights[1]), max(weights[2], weights[3]))
        cdef Py_ssize_t pool = round_up(heaviest * self.negative / self.noise_weight)
        cdef Py_ssize_t steps = 1, k, column
        cdef const int32_t* noise
        cdef quad owed, all_owed = quad_load(weights)
        cdef int32_t word
        if heaviest == 0:
            return
        self.predictions += (weights[0] + weights[1]) + (weights[2] + weights[3])
        if pool > MAX_POOL:
            steps, reuse = (pool + MAX_POOL - 1) // MAX_POOL, 1
            pool = (pool + steps - 1) // steps
            all_owed = all_owed / quad_splat(steps)
            for k in range(count * HEIGHT):
                block.positive[k] = block.total[k] = block.total[k] / steps
        cdef quad share = quad_splat(<float>self.negative / pool)
        cdef Py_ssize_t fresh = (<int>pool + reuse - 1) // reuse
        block.columns = count + pool
        for _ in range(steps):
            noise = take_noise(self, fresh)
            for k in range(pool):
                word, owed = noise[k], all_owed
                if self.marks[<size_t>word % MARKS] == self.mark:
                    # The word being predicted is never its own negative.
                    for column in range(count):
                        if targets[column] == word:
                            owed = owed - quad_load(block.total + column * HEIGHT)
                if self.spare_input:
                    owed = self.spare(tile, word, owed)
                block.rows[count + k] = row_of(self.outputs, word)
                quad_store(block.positive + (count + k) * HEIGHT, quad_splat(0))
                quad_store(block.total + (count + k) * HEIGHT, owed * share)
            for k in range(fresh):
                expect(block, peek_row(self.outputs, noise[pool + k]))
            self.update_four()

    cdef void skip_gram_sampled(self, const Tile* tile) noexcept nogil:
        """The tile's words are the hidden rows, and the words in their windows the targets."""
        cdef const int32_t* words = self.chunk.words
        cdef float** inputs = self.chunk.inputs + tile.at
        cdef Py_ssize_t start = tile.first, count, column
        cdef quad offset, weight, weights
        cdef float sums[HEIGHT]
        cdef int row
        cdef int reuse = REUSE if tile.last - tile.first < SPAN else 1
        while start <= tile.last:
            for row in range(HEIGHT):
                load_hidden(&self.block, row, inputs[row] if row < tile.count else self.block.zeros)
            count = min(tile.last + 1 - start, <Py_ssize_t>SPAN)
            self.mark += 1
            weights = quad_splat(0)
            offset = quad_splat(start - tile.at)
            for column in range(count):
                weight = quad_splat(1 + self.slope) - quad_splat(self.slope) * distances(offset)
                weight = where_context(tile, offset, weight)
                self.add_target(column, words[start + column], weight)
                weights = weights + weight
                offset = offset + quad_splat(1)
            quad_store(sums, weights)
            self.contrast(tile, words + start, count, sums, reuse)
            start += count
            for row in range(tile.count):
                add_error(&self.block, row, lock_of(self, words[tile.at + row]), inputs[row])

    # Hierarchical softmax

    cdef inline void lay_path(self, int32_t word, int height) noexcept nogil:
        """Have `height` hidden rows predict each turn on the way from the tree's root to `word`."""
        cdef Block* block = &self.block
        cdef const int32_t* steps = self.path_steps + self.path_starts[word]
        cdef Py_ssize_t column
        block.columns = self.path_starts[word + 1] - self.path_starts[word]
        for column in range(block.columns):
            block.rows[column] = row_of(self.nodes, steps[column] >> 1)
            # The next column overwrites what a lower block does not need.
            quad_store(block.positive + column * height, quad_splat(1 - (steps[column] & 1)))
            quad_store(block.total + column * height, quad_splat(1))

    cdef void skip_gram_tree(self, Py_ssize_t at) noexcept nogil:
        """The words in one window are the hidden rows, and its centre's path the targets."""
        cdef const int32_t* words = self.chunk.words
        cdef Py_ssize_t other = self.chunk.first[at], left = self.chunk.last[at] - other
        cdef Py_ssize_t places[HEIGHT]
        cdef int row, height, laid = 0
        if not self.negative:
            self.predictions += left
        while left:
            height = 4 if left >= 4 else 2 if left >= 2 else 1
            for row in range(height):
                other += other == at
                places[row] = other
                other += 1
                load_hidden(&self.block, row, self.chunk.inputs[places[row]])
            if height != laid:
                self.lay_path(words[at], height)
                laid = height
            if height == 4:
                self.update_four()
            elif height == 2:
                self.update_two()
            else:
                self.update_one()
            for row in range(height):
                add_error(&self.block, row, lock_of(self, words[places[row]]), self.chunk.inputs[places[row]])
            left -= height

    # CBOW

    cdef inline void mix_context(self, const Tile* tile, quad weights, bint back) noexcept nogil:
        """Sum each word's context into its hidden row or, going `back`, add its error to that context."""
        cdef Block* block = &self.block
        cdef Py_ssize_t start = tile.first, column
        cdef quad weight, offset = quad_splat(start - tile.at)
        cdef float scale
        while start <= tile.last:
            block.columns = min(tile.last + 1 - start, <Py_ssize_t>MAX_COLUMNS)
            for column in range(block.columns):
                if back:
                    scale = lock_of(self, self.chunk.words[start + column])
                else:
                    scale = mass_of(&self.chunk, start + column)
                weight = where_context(tile, offset, weights) * quad_splat(scale)
                block.rows[column] = self.chunk.inputs[start + column]
                quad_store(block.gradient + column * HEIGHT, weight)
                offset = offset + quad_splat(1)
            exchange(block, block.error, block.hidden, HEIGHT, not back, back)
            start += block.columns

    cdef void cbow(self, const Tile* tile) noexcept nogil:
        """The mean of each word's context is a hidden row, and the word itself its target."""
        cdef Block* block = &self.block
        cdef const int32_t* words = self.chunk.words + tile.at
        cdef quad zero = quad_splat(0), one = quad_splat(1)
        cdef quad sizes = quad_load(tile.after) - quad_load(tile.before) - quad_splat(2)
        cdef float has_context[HEIGHT]
        cdef float masses[HEIGHT]
        cdef int row
        if self.chunk.masses != NULL:
            for row in range(HEIGHT):
                masses[row] = context_mass(&self.chunk, tile.at + row) if row < tile.count else 0
            sizes = quad_load(masses)
        cdef quad share = quad_where_less(zero, sizes, one / sizes)
        quad_store(has_context, quad_where_less(zero, sizes, one))
        clear(block.hidden, HEIGHT * self.stride)
        clear(block.error, HEIGHT * self.stride)
        self.mix_context(tile, share if self.cbow_mean else one, False)
        if self.use_tree:
            for row in range(HEIGHT):
                if has_context[row]:
                    self.lay_path(words[row], 1)
                    self.update_one()
                    self.predictions += not self.negative
                block.hidden += self.stride
                block.error += self.stride
            block.hidden -= HEIGHT * self.stride
            block.error -= HEIGHT * self.stride
        if self.negative:
            self.mark += 1
            for row in range(tile.count):
                self.add_target(row, words[row],
                                quad_where_less(distances(quad_splat(row)), one, quad_load(has_context)))
            self.contrast(tile, words, tile.count, has_context, 1)
        self.mix_context(tile, one if self.cbow_mean else share, True)

    cdef inline void look_ahead(self, Py_ssize_t at) noexcept nogil:
        """Queue the rows that the tile after the one at `at` will be the first to touch."""
        cdef const int32_t* words = self.chunk.words
        cdef Py_ssize_t end = self.chunk.length - 1, reach = min(self.window, <Py_ssize_t>SPAN), place
        cdef int32_t centre, edge
        cdef int64_t step
        for place in range(at + HEIGHT, at + 2 * HEIGHT):
            centre, edge = words[min(place, end)], words[min(place + reach, end)]
            expect(&self.block, self.chunk.inputs[min(place + reach * self.context_is_input, end)])
            if self.negative:
                expect(&self.block, peek_row(self.outputs, edge if self.skip_gram else centre))
            if self.use_tree:
                prefetch(self.path_starts + words[min(place + 2 * HEIGHT, end)])
                prefetch(self.path_steps + self.path_starts[words[min(place + HEIGHT, end)]] + 8)
                for step in range(self.path_starts[centre] + CACHED_LEVELS, self.path_starts[centre + 1]):
                    expect(&self.block, peek_row(self.nodes, self.path_steps[step] >> 1))

    cdef void train_chunk(self) noexcept nogil:
        cdef const Chunk* chunk = &self.chunk
        cdef Py_ssize_t at = chunk.begin, i
        cdef Tile tile
        while at < chunk.end and not self.stop[0]:
            self.alpha = chunk.alpha + (at - chunk.begin) * chunk.alpha_step
            place_tile(&tile, chunk, at)
            set_pace(&self.block)
            self.look_ahead(at)
            if not self.skip_gram:
                self.cbow(&tile)
            else:
                if self.use_tree:
                    for i in range(tile.count):
                        self.skip_gram_tree(at + i)
                if self.negative:
                    self.skip_gram_sampled(&tile)
            at += HEIGHT
        for i in range(LANES):
            self.loss += self.block.loss[i]
            self.decisions += self.block.decisions[i]
            self.block.loss[i] = self.block.decisions[i] = 0
