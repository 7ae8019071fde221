# The tiled kernel: lays each model out as blocks. Included once for each instruction set.
#
# A block sums steps that the C tool takes one after another, and a large sum overshoots. So no input row
# makes more than `allowed` predictions in one block, counting each time that it occurs there.

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t

from .common cimport add_scaled, prefetch
from .kernel cimport (
    Chunk, Kernel, context_mass, context_share, lock_of, mass_of, tag_count, tag_lock_of, tag_of, take_noise,
)
from .rows cimport Rows, peek_row, row_of

include "block.pxi"
include "tile.pxi"
include "means.pxi"


cdef enum:
    SPAN = 24  # the most targets in one block
    MAX_POOL = 96  # the most negatives in one block; more take several steps
    SWEEP_LENGTH = 512  # words whose rows stay in the cache while skip-gram goes over them several times
    MAX_SWEEPS = 8
    HASHED = 4096  # the size of the tables that are indexed by a word's low bits
    CACHED_LEVELS = 8  # the top of the Huffman tree needs no prefetching


cdef inline bint is_padded(const Rows* rows) noexcept nogil:
    return rows.slots != NULL or rows.shared_stride == rows.stride


@cython.final
cdef class TiledKernel(Kernel):
    cdef Block block
    cdef float step_limit, node_limit, noise_limit, min_noise_weight, max_noise_weight  # see `Plan.limits`
    cdef int max_reuse
    cdef float slope  # how much a context word's weight falls with each step away
    cdef float context_weight  # the most that one word's context weighs

    # These follow the learning rate.
    cdef float alpha
    cdef float allowed  # predictions by one input row in a block
    cdef float noise_weight  # drawn negatives that one word of a pool stands for
    cdef int reuse  # blocks that one negative serves

    cdef int32_t targets[SPAN]
    cdef uint8_t mark
    cdef uint8_t marks[HASHED]  # a hashed set of the targets: those that hold `mark`
    cdef int32_t occurrences[HASHED]  # of each word among a tile's contexts

    def __init__(self, plan):
        super().__init__(plan)
        attach_subword_loops(self)
        (self.step_limit, self.node_limit, self.noise_limit, self.min_noise_weight, self.max_noise_weight,
         self.max_reuse) = plan.limits
        self.context_is_input |= self.use_tree
        self.block.size = self.hidden_size
        if (not self.negative or is_padded(self.outputs)) and (not self.use_tree or is_padded(self.nodes)):
            self.block.size = (self.hidden_size + LANES - 1) // LANES * LANES
        self.block.stride = self.hidden_stride
        self.block.hidden = self.allocate(HEIGHT * self.hidden_stride)
        self.block.error = self.allocate(HEIGHT * self.hidden_stride)
        self.block.zeros = self.allocate(self.hidden_stride)
        self.block.lines = (self.hidden_size + 30) // 16
        self.block.positive = self.allocate(HEIGHT * MAX_COLUMNS + 16)
        self.block.total = self.allocate(HEIGHT * MAX_COLUMNS + 16)
        self.block.gradient = self.allocate(HEIGHT * MAX_COLUMNS + 16)
        self.context_weight = 2.0 * self.window
        if self.skip_gram and not self.use_tree and self.shrink_windows:
            # A tile computes every pair in the window anyway, so weigh each by its chance to be drawn.
            self.samples_windows = False
            self.slope = 1.0 / self.window
            self.context_weight = self.window + 1

    cdef void add_row(self, float* target, float scale, float* source) noexcept nogil:
        add_scaled(target, scale, source, self.size)

    cdef inline void set_alpha(self, Py_ssize_t at) noexcept nogil:
        self.alpha = self.chunk.alpha + (at - self.chunk.begin) * self.chunk.alpha_step
        cdef float inverse = 1 / max(self.alpha, <float>1e-6)
        self.allowed = max(self.step_limit * inverse, <float>1)
        self.noise_weight = min(max(self.noise_limit * inverse, self.min_noise_weight), self.max_noise_weight)
        self.reuse = max(<int>(self.max_reuse * self.noise_weight / self.max_noise_weight + <float>0.01), 1)

    # One compiled copy of the update for each height.

    cdef void update_four(self) noexcept nogil:
        update(&self.block, self.alpha, 4, self.frozen)

    cdef void update_two(self) noexcept nogil:
        update(&self.block, self.alpha, 2, self.frozen)

    cdef void update_one(self) noexcept nogil:
        update(&self.block, self.alpha, 1, self.frozen)

    cdef inline void update_block(self, int height) noexcept nogil:
        if height == 4:
            self.update_four()
        elif height == 2:
            self.update_two()
        else:
            self.update_one()

    # Negative sampling

    cdef inline void add_target(self, Py_ssize_t column, int32_t word, quad weights, int height) noexcept nogil:
        # In a block of under four rows, the next column overwrites the lanes that are left over.
        self.block.rows[column] = row_of(self.outputs, word)
        quad_store(self.block.positive + column * height, weights)
        quad_store(self.block.total + column * height, weights)
        self.targets[column] = word
        self.marks[<size_t>word % HASHED] = self.mark

    cdef quad without_inputs(self, const Tile* tile, int32_t word, quad weights) noexcept nogil:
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

    cdef void contrast(self, const Tile* tile, Py_ssize_t count, const float* weights, int height,
                       int reuse) noexcept nogil:
        """Add a pool of negatives to the `count` targets in the block, and update it.

        A hidden row whose targets weigh w in all is owed w * negative draws. The pool is just large
        enough that none of its words stands for more than `noise_weight` of them, and slides along
        the stream of negatives so that each one serves `reuse` blocks.
        """
        cdef Block* block = &self.block
        cdef float heaviest = max(max(weights[0], weights[1]), max(weights[2], weights[3]))
        # A weight under 1 makes up for rows that share a pool, so fewer rows may have more.
        cdef float noise_weight = min(self.noise_weight * (HEIGHT // height), max(self.noise_weight, <float>1))
        if tile == NULL:  # a tag, whose vector is the result, and has only its own document to average noise over
            noise_weight = 1
        cdef Py_ssize_t pool = max(round_up(heaviest * self.negative / noise_weight), 1)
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
            for k in range(count * height):
                block.positive[k] = block.total[k] = block.total[k] / steps
        cdef quad share = quad_splat(<float>self.negative / pool)
        cdef Py_ssize_t fresh = (<int>pool + reuse - 1) // reuse
        block.columns = count + pool
        for _ in range(steps):
            noise = take_noise(self, fresh)
            for k in range(pool):
                word, owed = noise[k], all_owed
                if self.marks[<size_t>word % HASHED] == self.mark:
                    # The word being predicted is never its own negative.
                    for column in range(count):
                        if self.targets[column] == word:
                            owed = owed - quad_load(block.total + column * height)
                if self.exclude_input and tile != NULL:
                    owed = self.without_inputs(tile, word, owed)
                block.rows[count + k] = row_of(self.outputs, word)
                quad_store(block.positive + (count + k) * height, quad_splat(0))
                quad_store(block.total + (count + k) * height, owed * share)
            for k in range(fresh):
                queue_prefetch(block, peek_row(self.outputs, noise[pool + k]), self.hidden_size)
            self.update_block(height)

    cdef void skip_gram_sampled(self, const Tile* tile, int repeats, int sweep, int sweeps) noexcept nogil:
        """The tile's words are the hidden rows, and their contexts the targets. One occurs `repeats` times.

        Contexts that weigh too much for one block take several. Each takes every n-th target, which
        keeps the weights of its rows even, and so its pool small. They are shared out among `sweeps` calls.
        """
        cdef const int32_t* words = self.chunk.words
        cdef float** inputs = self.chunk.inputs + tile.at
        cdef Py_ssize_t covered = tile.last + 1 - tile.first, step = sweep, at, count
        cdef float heaviest = repeats * min(self.context_weight, <float>(covered - 1))
        cdef Py_ssize_t steps = min(max(round_up(heaviest / self.allowed), (covered + SPAN - 1) // SPAN), covered)
        cdef quad offset, weight, weights
        cdef float sums[HEIGHT]
        cdef int row, height = height_for(tile.count)
        while step < steps:
            for row in range(height):
                load_hidden(&self.block, row, inputs[row] if row < tile.count else self.block.zeros, self.size)
            self.mark += 1
            weights, count, at = quad_splat(0), 0, tile.first + step
            offset = quad_splat(at - tile.at)
            while at <= tile.last:
                weight = quad_splat(1 + self.slope) - quad_splat(self.slope) * distances(offset)
                weight = where_context(tile, offset, weight)
                self.add_target(count, words[at], weight, height)
                weights, offset = weights + weight, offset + quad_splat(steps)
                count += 1
                at += steps
            quad_store(sums, weights)
            self.contrast(tile, count, sums, height, self.reuse if steps == 1 else 1)
            for row in range(tile.count):
                add_error(&self.block, row, lock_of(self, words[tile.at + row]), inputs[row], self.size)
            step += sweeps

    # Hierarchical softmax

    cdef inline void lay_path(self, int32_t word, int height) noexcept nogil:
        """Have `height` hidden rows predict each turn on the way from the tree's root to `word`."""
        cdef Block* block = &self.block
        cdef const int32_t* steps = self.path_steps + self.path_starts[word]
        cdef Py_ssize_t column
        block.columns = self.path_starts[word + 1] - self.path_starts[word]
        for column in range(block.columns):
            block.rows[column] = row_of(self.nodes, steps[column] >> 1)
            quad_store(block.positive + column * height, quad_splat(1 - (steps[column] & 1)))
            quad_store(block.total + column * height, quad_splat(1))

    cdef void skip_gram_tree(self, Py_ssize_t at) noexcept nogil:
        """The words in one window are the hidden rows, and its centre's path the targets. No block holds one twice."""
        cdef const int32_t* words = self.chunk.words
        cdef Py_ssize_t other = self.chunk.first[at], last = self.chunk.last[at]
        cdef Py_ssize_t places[HEIGHT]
        cdef int row, height, laid = 0
        cdef int tallest = 4 if 4 * self.alpha <= self.node_limit else 2 if 2 * self.alpha <= self.node_limit else 1
        cdef bint repeats
        if not self.negative:
            self.predictions += last - other
        while True:
            height, repeats = 0, False
            while height < tallest and not repeats:
                other += other == at
                if other > last:
                    break
                for row in range(height):
                    repeats |= words[places[row]] == words[other]
                places[height] = other
                height += not repeats
                other += not repeats
            if height == 0:
                return
            if height == 3:
                height, other = 2, places[2]
            for row in range(height):
                load_hidden(&self.block, row, self.chunk.inputs[places[row]], self.size)
            if height != laid:
                self.lay_path(words[at], height)
                laid = height
            self.update_block(height)
            for row in range(height):
                add_error(&self.block, row, lock_of(self, words[places[row]]), self.chunk.inputs[places[row]],
                          self.size)

    # CBOW

    cdef inline void exchange_contexts(self, bint back) noexcept nogil:
        """Sum the block's columns, which are input rows, into its hidden rows or, going `back`, add its errors."""
        cdef Block* block = &self.block
        cdef Py_ssize_t output_size = block.size
        block.size = self.size
        exchange(block, block.error, block.hidden, HEIGHT, not back, back)
        block.size, block.columns = output_size, 0

    cdef void read_contexts(self) noexcept nogil:
        self.exchange_contexts(False)

    cdef void write_contexts(self) noexcept nogil:
        self.exchange_contexts(True)

    cdef inline void add_context(self, float* row, quad weights, bint back) noexcept nogil:
        if self.block.columns == MAX_COLUMNS:
            if back:
                self.write_contexts()
            else:
                self.read_contexts()
        self.block.rows[self.block.columns] = row
        quad_store(self.block.gradient + self.block.columns * HEIGHT, weights)
        self.block.columns += 1

    cdef inline void mix_contexts(self, const Tile* tile, quad weights, bint back) noexcept nogil:
        """`mix_context` for all of a tile's words at once, as a product with the rows that they cover."""
        cdef const int32_t* words = self.chunk.words
        cdef Py_ssize_t at, number
        cdef quad own, offset = quad_splat(tile.first - tile.at)
        cdef float scale, most_repeats = self.allowed / tile.count
        cdef int64_t squares = 0
        cdef bint is_crowded
        cdef int32_t tag
        cdef int row = 0
        self.block.columns = 0
        while self.has_tags and row < tile.count:
            at, own = tile.at + row, quad_splat(0)
            while row < tile.count and self.chunk.sentences[tile.at + row] == self.chunk.sentences[at]:
                own = own + only_row(row, weights)
                row += 1
            for number in range(tag_count(self, at)):
                tag = tag_of(self, at, number)
                self.add_context(row_of(self.tags, tag), own * quad_splat(tag_lock_of(self, tag) if back else 1), back)
        if not back:
            for at in range(tile.first, tile.last + 1):
                self.add_context(self.chunk.inputs[at],
                                 where_context(tile, offset, weights) * quad_splat(mass_of(&self.chunk, at)), back)
                offset = offset + quad_splat(1)
            self.read_contexts()
            return
        if not self.frozen:
            for at in range(tile.first, tile.last + 1):
                squares += 2 * self.occurrences[<size_t>words[at] % HASHED] + 1
                self.occurrences[<size_t>words[at] % HASHED] += 1
            # A word gets each error once for each time that it occurs, so the mean moves by the mean of those counts.
            # Up to twice the allowance, that still settles. Past it, the repeated words take less.
            is_crowded = squares > 2 * most_repeats * (tile.last + 1 - tile.first)
            for at in range(tile.first, tile.last + 1):
                scale = 1
                if is_crowded:
                    scale = min(most_repeats / self.occurrences[<size_t>words[at] % HASHED], scale)
                self.add_context(self.chunk.inputs[at],
                                 where_context(tile, offset, weights) * quad_splat(scale * lock_of(self, words[at])),
                                 back)
                offset = offset + quad_splat(1)
            for at in range(tile.first, tile.last + 1):
                self.occurrences[<size_t>words[at] % HASHED] = 0
        self.write_contexts()

    cdef void cbow(self, const Tile* tile) noexcept nogil:
        """Each word's context makes a hidden row, and the word itself is that row's target."""
        cdef Block* block = &self.block
        cdef const int32_t* words = self.chunk.words + tile.at
        cdef float has_context[HEIGHT]
        cdef float shares[HEIGHT]
        cdef float back_shares[HEIGHT]
        cdef float mass
        cdef int row, height = height_for(tile.count)
        for row in range(HEIGHT):
            mass = context_mass(self, tile.at + row) if row < tile.count else 0
            has_context[row] = mass > 0
            shares[row], back_shares[row] = context_share(self, mass, False), context_share(self, mass, True)
        clear(block.hidden, HEIGHT * block.stride)
        clear(block.error, HEIGHT * block.stride)
        if self.concatenates:
            for row in range(tile.count):
                self.concatenate_context(tile.at + row, block.hidden + row * block.stride, False)
        else:
            self.mix_contexts(tile, quad_of(shares[0], shares[1], shares[2], shares[3]), False)
        if self.use_tree:
            for row in range(HEIGHT):
                if has_context[row]:
                    self.lay_path(words[row], 1)
                    self.update_one()
                    self.predictions += not self.negative
                block.hidden += block.stride
                block.error += block.stride
            block.hidden -= HEIGHT * block.stride
            block.error -= HEIGHT * block.stride
        if self.negative:
            self.mark += 1
            for row in range(tile.count):
                self.add_target(row, words[row], only_row(row, quad_splat(has_context[row])), height)
            self.contrast(tile, tile.count, has_context, height, 1)
        if self.concatenates:
            for row in range(tile.count):
                self.concatenate_context(tile.at + row, block.error + row * block.stride, True)
        else:
            self.mix_contexts(tile, quad_of(back_shares[0], back_shares[1], back_shares[2], back_shares[3]), True)

    # Going through a chunk

    cdef inline void look_ahead(self, Py_ssize_t at, int count, Py_ssize_t reach) noexcept nogil:
        """Queue the rows that `count` words from `at` on, with windows of `reach`, will be the first to touch."""
        cdef const int32_t* words = self.chunk.words
        cdef Py_ssize_t end = self.chunk.length - 1, place
        cdef int32_t centre, edge
        cdef int64_t step
        for place in range(at, at + count):
            centre, edge = words[min(place, end)], words[min(place + reach, end)]
            if reach:
                queue_prefetch(&self.block, self.chunk.inputs[min(place + reach * self.context_is_input, end)],
                               self.size)
            if self.negative:
                queue_prefetch(&self.block, peek_row(self.outputs, edge if self.skip_gram else centre),
                               self.hidden_size)
            if self.use_tree:
                prefetch(self.path_starts + words[min(place + 2 * HEIGHT, end)])
                prefetch(self.path_steps + self.path_starts[words[min(place + HEIGHT, end)]] + 8)
                for step in range(self.path_starts[centre] + CACHED_LEVELS, self.path_starts[centre + 1]):
                    queue_prefetch(&self.block, peek_row(self.nodes, self.path_steps[step] >> 1), self.hidden_size)

    cdef void train_tiles(self, Py_ssize_t at, Py_ssize_t end, int sweep, int sweeps) noexcept nogil:
        cdef const Chunk* chunk = &self.chunk
        cdef int count, row, earlier, repeats, most_repeats
        cdef Tile tile
        while at < end and not self.stop[0]:
            self.set_alpha(at)
            set_pace(&self.block)
            count, most_repeats = min(<Py_ssize_t>HEIGHT, end - at), 1
            if not self.skip_gram:  # their contexts overlap, so a context word gets the error of each
                count = <int>min(<float>count, self.allowed)
            for row in range(1, count if self.skip_gram and self.negative else 0):
                repeats = 1
                for earlier in range(row):
                    repeats += chunk.words[at + earlier] == chunk.words[at + row]
                if repeats > self.allowed:
                    count = row
                    break
                most_repeats = max(most_repeats, repeats)
            place_tile(&tile, chunk, at, count)
            if sweep == 0:
                self.look_ahead(at + HEIGHT, count, min(self.window, <Py_ssize_t>SPAN))
            if not self.skip_gram:
                self.cbow(&tile)
            else:
                for row in range(count if self.use_tree and sweep == 0 else 0):
                    self.skip_gram_tree(at + row)
                if self.negative:
                    self.skip_gram_sampled(&tile, most_repeats, sweep, sweeps)
            at += count

    cdef void train_tags(self) noexcept nogil:
        """A tag is the one hidden row, and a run of its sentence's words the targets."""
        cdef const Chunk* chunk = &self.chunk
        cdef Py_ssize_t at = chunk.begin, number
        cdef int count, column
        cdef int32_t tag
        cdef float weights[HEIGHT]
        while at < chunk.end and not self.stop[0]:
            self.set_alpha(at)
            set_pace(&self.block)
            count = <int>min(<float>min(<Py_ssize_t>SPAN, chunk.end - at), self.allowed)
            while chunk.sentences[at + count - 1] != chunk.sentences[at]:
                count -= 1
            self.look_ahead(at + count, count, 0)
            for number in range(tag_count(self, at)):
                tag = tag_of(self, at, number)
                load_hidden(&self.block, 0, row_of(self.tags, tag), self.size)
                for column in range(count if self.use_tree else 0):
                    self.lay_path(chunk.words[at + column], 1)
                    self.update_one()
                    self.predictions += not self.negative
                if self.negative:
                    self.mark += 1
                    for column in range(count):
                        self.add_target(column, chunk.words[at + column], quad_splat(1), 1)
                    quad_store(weights, quad_of(count, 0, 0, 0))
                    self.contrast(NULL, count, weights, 1, 1)
                add_error(&self.block, 0, tag_lock_of(self, tag), row_of(self.tags, tag), self.size)
            at += count

    cdef void train_chunk(self) noexcept nogil:
        cdef Py_ssize_t at = self.chunk.begin, end
        cdef int lane, sweep, sweeps = 1
        while self.predicts_words and at < self.chunk.end:
            end = min(at + SWEEP_LENGTH, self.chunk.end)
            if self.skip_gram and self.negative:
                # A word that took all its steps in a row would end up fitted to its latest window alone.
                self.set_alpha(at)
                sweeps = round_up(min(max(self.context_weight / self.allowed, <float>1), <float>MAX_SWEEPS))
            for sweep in range(sweeps):
                self.train_tiles(at, end, sweep, sweeps)
            at = end
        if self.has_tags and self.skip_gram:
            self.train_tags()
        for lane in range(LANES):
            self.loss += self.block.loss[lane]
            self.decisions += self.block.decisions[lane]
            self.block.loss[lane] = self.block.decisions[lane] = 0
