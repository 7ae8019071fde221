"""What every training kernel shares: subsampling, windows, negatives and input rows."""

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memmove, memset

from .common cimport SENTENCE_END, add_scaled, below, prefetch_row, random_at, scramble
from .rows cimport Rows, RowView, address, aligned_zeros, copy_hot_rows, merge_hot_rows, peek_row, row_of
from .subwords cimport Composer

import numpy as np


cdef class Kernel:
    """One thread's trainer for a `Plan`. A subclass supplies the update, in `train_chunk`."""

    def __init__(self, plan):
        self.plan = plan
        self.buffers = []
        self.skip_gram = plan.skip_gram
        self.cbow_mean = plan.cbow_mean
        self.shrink_windows = self.samples_windows = plan.shrink_windows
        self.exclude_input = plan.exclude_input
        self.window = plan.window
        self.negative = plan.negative
        self.use_tree = "nodes" in plan.matrices
        self.context_is_input = not self.skip_gram
        self.chunk_length = plan.chunk_length
        self.merge_every = plan.merge_every
        self.vocabulary_size = len(plan.keep_below)
        self.size = plan.matrices["inputs"].shape[1]
        self.hidden_size = plan.hidden_size
        self.hidden_stride = (self.hidden_size + 15) // 16 * 16
        self.subword_span = plan.subword_span
        self.has_tags = plan.tag_starts is not None
        self.predicts_words = plan.predicts_words
        self.concatenates = plan.padding_word is not None
        self.padding_word = plan.padding_word or 0

        self.views = {}
        self.inputs, self.outputs, self.nodes = self.attach("inputs"), self.attach("outputs"), self.attach("nodes")
        self.tags = self.attach("tags")
        if "ngrams" in plan.matrices:
            self.attach("ngrams")
            self.composer = Composer(self.views["inputs"], self.views["ngrams"], plan)
        else:
            self.locks = <const float*>address(plan.locks, np.float32)
        self.tag_locks = <const float*>address(plan.tag_locks, np.float32)
        self.tag_starts = <const int64_t*>address(plan.tag_starts, np.int64)
        self.tag_rows = <const int32_t*>address(plan.tag_rows, np.int32)
        self.keep_below = <const uint32_t*>address(plan.keep_below, np.uint32)
        self.aliases = <const uint32_t*>address(plan.aliases, np.uint32)
        self.path_starts = <const int64_t*>address(plan.path_starts, np.int64)
        self.path_steps = <const int32_t*>address(plan.path_steps, np.int32)
        self.stop = <const int32_t*>address(plan.stop, np.int32)
        self.noise = <int32_t*>self.allocate(NOISE_CAPACITY)
        self.chunk_arrays = [()]

    cdef float* allocate(self, Py_ssize_t count) except NULL:
        """`count` zeroed four-byte items, on cache lines of their own, that live as long as the kernel."""
        self.buffers.append(aligned_zeros(count))
        return <float*>address(self.buffers[len(self.buffers) - 1], np.float32)

    cdef Rows* attach(self, str name) except NULL:
        matrix = self.plan.matrices.get(name, np.zeros((0, self.size), np.float32))
        cdef RowView view = RowView(matrix, *self.plan.hot_rows.get(name, (0, 0)), self.plan.replica)
        self.views[name] = view
        return &view.rows

    def _reserve(self, Py_ssize_t length):
        cdef Py_ssize_t capacity = min(length, self.chunk_length + 2 * self.window) + 16
        if len(self.chunk_arrays[0]) < capacity:
            types = np.int32, np.int32, np.int32, np.int64, np.uintp, np.float32
            self.chunk_arrays = arrays = [np.zeros(capacity, each) for each in types]
            self.chunk.words = <int32_t*>address(arrays[0], np.int32)
            self.chunk.first = <int32_t*>address(arrays[1], np.int32)
            self.chunk.last = <int32_t*>address(arrays[2], np.int32)
            self.chunk.sentences = <int64_t*>address(arrays[3], np.int64)
            self.chunk.inputs = <float**>address(arrays[4], np.uintp)
            if self.composer is not None:
                self.chunk.masses = <float*>address(arrays[5], np.float32)
                self.composer.reserve(min(capacity, self.subword_span + 2 * self.window))

    cdef int64_t gather(self, const int32_t* ids, Py_ssize_t length, Py_ssize_t start, Py_ssize_t stop,
                        uint64_t seed, int64_t position, int64_t sentence) noexcept nogil:
        """Subsample ids[start:stop] and a window to each side into `self.chunk`.

        ids[start] is in sentence number `sentence`. Returns the number of the one that ids[stop] is in.

        A token's draws depend on its position in the corpus alone, so neighbouring chunks agree on
        the words that they share.
        """
        cdef int32_t* words = self.chunk.words
        cdef int32_t* first = self.chunk.first
        cdef int32_t* last = self.chunk.last
        cdef const uint32_t* keep_below = self.keep_below
        cdef Py_ssize_t window = self.window
        cdef Py_ssize_t at = start, count = 0, opening = 0, end = -1, i, reach
        cdef int64_t* sentences = self.chunk.sentences
        cdef uint64_t random
        cdef int32_t word

        while at > 0 and count < window and ids[at - 1] != SENTENCE_END:
            at -= 1
            if ids[at] >= 0:
                count += <uint32_t>random_at(seed, position + at) <= keep_below[ids[at]]
        self.chunk.begin = count

        count = 0
        while True:
            if at == stop:
                end = count
            word = ids[at] if at < length else SENTENCE_END
            if word >= 0 and (end < 0 or count < end + window):
                random = random_at(seed, position + at)
                words[count] = word
                first[count] = below(random >> 32, window)
                count += <uint32_t>random <= keep_below[word]
            elif word >= SENTENCE_END:
                for i in range(opening, count):
                    reach = window - (first[i] if self.samples_windows else 0)
                    first[i] = max(i - reach, opening)
                    last[i] = min(i + reach, count - 1)
                    sentences[i] = sentence
                opening = count
                if end >= 0:
                    break
                sentence += 1
            at += 1
        self.chunk.end = end
        self.chunk.length = count
        return sentence

    cdef void seed_noise(self, uint64_t seed) noexcept nogil:
        self.noise_seed = scramble(seed)
        self.noise_drawn = self.noise_used = self.noise_filled = 0

    cdef void refill_noise(self) noexcept nogil:
        """Draw negatives from the alias table in bulk, so that its cache misses overlap.

        The points step by the golden ratio, which spreads a pool more evenly than independent draws.
        """
        cdef Py_ssize_t i, left = self.noise_filled - self.noise_used
        cdef uint64_t point
        cdef uint32_t bucket, alias
        memmove(self.noise, self.noise + self.noise_used, left * sizeof(int32_t))
        for i in range(left, NOISE_CAPACITY):
            point = self.noise_seed + (self.noise_drawn + i - left) * 0x9E3779B97F4A7C15ULL
            bucket = below(point >> 32, self.vocabulary_size)
            alias = self.aliases[2 * <size_t>bucket + 1]
            self.noise[i] = alias ^ ((alias ^ bucket) & -<uint32_t>(
                <uint32_t>((point * self.vocabulary_size) >> 32) < self.aliases[2 * <size_t>bucket]))
        self.noise_drawn += NOISE_CAPACITY - left
        self.noise_used = 0
        self.noise_filled = NOISE_CAPACITY

    cdef void add_row(self, float* target, float scale, float* source) noexcept nogil:
        add_scaled(target, scale, source, self.size)

    cdef void mix_context(self, Py_ssize_t at, float* row, bint back) noexcept nogil:
        """Make `row` the mean, or the sum, of the context of position `at`. Going `back`, add it to that context."""
        cdef const Chunk* chunk = &self.chunk
        cdef Py_ssize_t other
        cdef int32_t tag
        cdef float share = context_share(self, context_mass(self, at), back)
        if not back:
            memset(row, 0, self.size * sizeof(float))
        for other in range(tag_count(self, at)):
            tag = tag_of(self, at, other)
            if back:
                self.add_row(row_of(self.tags, tag), share * tag_lock_of(self, tag), row)
            else:
                self.add_row(row, share, row_of(self.tags, tag))
        for other in range(chunk.first[at], chunk.last[at] + 1):
            if other != at and not back:
                self.add_row(row, share * mass_of(chunk, other), chunk.inputs[other])
            elif other != at and not self.frozen:
                self.add_row(chunk.inputs[other], share * lock_of(self, chunk.words[other]), row)

    cdef void concatenate_context(self, Py_ssize_t at, float* row, bint back) noexcept nogil:
        """Like `mix_context`, but each tag and each place in the window has its own part of `row`."""
        cdef const Chunk* chunk = &self.chunk
        cdef Py_ssize_t part, other, tags = tag_count(self, at)
        cdef int32_t word
        cdef float* source
        cdef float lock
        for part in range(tags if back and self.frozen else tags + 2 * self.window):
            if part < tags:
                word = tag_of(self, at, part)
                source, lock = row_of(self.tags, word), tag_lock_of(self, word)
            else:
                other = at - self.window + part - tags + (part - tags >= self.window)
                word = chunk.words[other] if chunk.first[at] <= other <= chunk.last[at] else self.padding_word
                source, lock = row_of(self.inputs, word), lock_of(self, word)
            if back:
                self.add_row(source, lock, row + part * self.size)
            else:
                memmove(row + part * self.size, source, self.size * sizeof(float))

    cdef void train_chunk(self) noexcept nogil:
        pass

    cdef void train_words(self) noexcept nogil:
        cdef Chunk* chunk = &self.chunk
        cdef Py_ssize_t at
        for at in range(chunk.length if self.predicts_words else 0):
            if self.inputs.slots != NULL:
                prefetch_row(peek_row(self.inputs, chunk.words[min(at + 8, chunk.length - 1)]), self.size)
            chunk.inputs[at] = row_of(self.inputs, chunk.words[at])
        self.train_chunk()

    cdef void train_subwords(self) noexcept nogil:
        """Train a few words at a time on the means of their rows, so that no update needs to know of subwords."""
        cdef Chunk* chunk = &self.chunk
        cdef Py_ssize_t end = chunk.end, begin = chunk.begin, low, high, at
        while chunk.begin < end and not self.stop[0]:
            chunk.end = min(chunk.begin + self.subword_span, end)
            low, high = chunk.begin, chunk.end
            for at in range(chunk.begin, chunk.end if self.context_is_input else 0):
                low, high = min(low, chunk.first[at]), max(high, chunk.last[at] + 1)
            self.composer.compose(chunk.words + low, high - low, chunk.length - low, chunk.inputs + low,
                                  chunk.masses + low)
            self.train_chunk()
            self.composer.spread()
            chunk.alpha += (chunk.end - chunk.begin) * chunk.alpha_step
            chunk.begin = chunk.end
        chunk.begin, chunk.end = begin, end

    def train(self, const int32_t[::1] ids, Py_ssize_t start, Py_ssize_t stop, uint64_t seed,
              int64_t position, double start_alpha, double end_alpha, int64_t sentence=0):
        """Train on ids[start:stop]. In the corpus, ids[0] is at `position`, and ids[start] in `sentence`.

        Returns the words trained, their summed loss, and the number of binary decisions and of
        predictions that the loss covers.
        """
        cdef Py_ssize_t end, trained = 0, chunks = 0
        cdef bint all_rows
        cdef double slope = (end_alpha - start_alpha) / max(stop - start, 1)
        cdef Chunk* chunk = &self.chunk
        if self.composer is not None and self.composer.loops.gather == NULL:
            raise TypeError("this kernel cannot train subwords")
        self._reserve(ids.shape[0])
        self.loss = self.decisions = self.predictions = 0
        with nogil:
            copy_hot_rows(self.inputs)
            copy_hot_rows(self.outputs)
            copy_hot_rows(self.nodes)
            while start < stop and not self.stop[0]:
                end = min(start + self.chunk_length, stop)
                sentence = self.gather(&ids[0], ids.shape[0], start, end, seed, position, sentence)
                self.seed_noise(seed ^ <uint64_t>(position + start))
                chunk.alpha = end_alpha - slope * (stop - start)
                chunk.alpha_step = slope * (end - start) / max(chunk.end - chunk.begin, 1)
                if chunk.masses == NULL:
                    self.train_words()
                else:
                    self.train_subwords()
                chunks += 1
                all_rows = chunks % self.merge_every == 0 or end == stop or self.stop[0]
                merge_hot_rows(self.inputs, all_rows)
                merge_hot_rows(self.outputs, all_rows)
                merge_hot_rows(self.nodes, all_rows)
                trained += chunk.end - chunk.begin
                start = end
        return trained, self.loss, self.decisions, self.predictions

    def infer(self, const int32_t[::1] ids, uint64_t seed, const double[::1] alphas, float[:, ::1] vectors):
        """Learn a row of `vectors` for each sentence of `ids`, with an epoch at each of `alphas`.

        Every other weight is frozen. A row's start and its random draws come from its own words and
        `seed`, so it does not depend on the other sentences. The plan gives sentence 0 tag 0.
        """
        cdef Py_ssize_t row, i, epoch, start, first = 0, end
        cdef uint64_t own_seed
        self._reserve(ids.shape[0])
        self.frozen = True
        with nogil:
            for row in range(vectors.shape[0]):
                end, own_seed = first, seed
                while ids[end] != SENTENCE_END:
                    own_seed = random_at(own_seed, ids[end] + 3)
                    end += 1
                for i in range(self.size):
                    vectors[row, i] = ((random_at(~own_seed, i) >> 40) / <float>(1 << 24) - <float>0.5) / self.size
                self.tags.shared = &vectors[row, 0]
                self.seed_noise(own_seed)
                for epoch in range(alphas.shape[0]):
                    self.chunk.alpha, self.chunk.alpha_step, start = alphas[epoch], 0, 0
                    while start < end - first and not self.stop[0]:
                        self.gather(&ids[first], end - first, start, min(start + self.chunk_length, end - first),
                                    random_at(own_seed, epoch), 0, 0)
                        self.train_words()
                        start += self.chunk_length
                first = end + 1

    def draws(self, const int32_t[::1] ids, Py_ssize_t start, Py_ssize_t stop, uint64_t seed,
              int64_t position, Py_ssize_t negatives):
        """The random choices that `train` makes for one chunk, so that they can be checked.

        Returns the kept words with each one's first and last window position, the range of those
        that train, and the first `negatives` negatives.
        """
        if stop - start > self.chunk_length:
            raise ValueError("draws() covers one chunk")
        self._reserve(ids.shape[0])
        self.gather(&ids[0], ids.shape[0], start, stop, seed, position, 0)
        self.seed_noise(seed ^ <uint64_t>(position + start))
        words, first, last = [each[:self.chunk.length].copy() for each in self.chunk_arrays[:3]]
        noise = np.array([take_noise(self, 1)[0] for _ in range(negatives)], np.int32)
        return words, first, last, range(self.chunk.begin, self.chunk.end), noise
