from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from .rows cimport Rows, RowView
from .subwords cimport Composer


cdef struct Chunk:
    # The words that survived subsampling. Those in [begin, end) train; the rest are their context.
    int32_t* words
    int32_t* first  # first and last position in each word's window
    int32_t* last
    int64_t* sentences  # the number of each word's sentence in the corpus
    float** inputs  # each word's input vector
    float* masses  # how many rows each of those is the mean of; NULL without subwords
    Py_ssize_t begin
    Py_ssize_t end
    Py_ssize_t length
    double alpha  # at `begin`
    double alpha_step  # for each word


cdef class Kernel:
    cdef object plan
    cdef list buffers
    cdef object chunk_arrays
    cdef readonly dict views
    cdef Composer composer

    cdef bint skip_gram, cbow_mean, shrink_windows, exclude_input, use_tree
    cdef bint samples_windows
    cdef bint context_is_input
    cdef bint predicts_words  # from words: false for documents that predict their words alone
    cdef bint has_tags, concatenates, frozen
    cdef Py_ssize_t size  # of an input row
    cdef Py_ssize_t hidden_size, hidden_stride  # of a hidden or output row
    cdef Py_ssize_t window, negative, vocabulary_size, chunk_length, merge_every, subword_span, padding_word

    cdef Rows* inputs
    cdef Rows* outputs
    cdef Rows* nodes
    cdef Rows* tags
    cdef const float* locks
    cdef const float* tag_locks
    cdef const int64_t* tag_starts  # sentence i has the tags tag_rows[tag_starts[i]:tag_starts[i + 1]]
    cdef const int32_t* tag_rows
    cdef const uint32_t* keep_below
    cdef const uint32_t* aliases
    cdef const int64_t* path_starts
    cdef const int32_t* path_steps
    cdef const volatile int32_t* stop

    cdef Chunk chunk
    cdef uint64_t noise_seed, noise_drawn
    cdef int32_t* noise
    cdef Py_ssize_t noise_used, noise_filled

    cdef double loss  # summed over the binary decisions made
    cdef double decisions
    cdef double predictions

    cdef float* allocate(self, Py_ssize_t count) except NULL
    cdef Rows* attach(self, str name) except NULL
    cdef int64_t gather(self, const int32_t* ids, Py_ssize_t length, Py_ssize_t start, Py_ssize_t stop,
                        uint64_t seed, int64_t position, int64_t sentence) noexcept nogil
    cdef void seed_noise(self, uint64_t seed) noexcept nogil
    cdef void add_row(self, float* target, float scale, float* source) noexcept nogil
    cdef void mix_context(self, Py_ssize_t at, float* row, bint back) noexcept nogil
    cdef void concatenate_context(self, Py_ssize_t at, float* row, bint back) noexcept nogil
    cdef void refill_noise(self) noexcept nogil
    cdef void train_chunk(self) noexcept nogil
    cdef void train_words(self) noexcept nogil
    cdef void train_subwords(self) noexcept nogil


cdef enum:
    NOISE_AHEAD = 256
    NOISE_CAPACITY = 1024


cdef inline const int32_t* take_noise(Kernel kernel, Py_ssize_t count) noexcept nogil:
    """Move `count` negatives on. NOISE_AHEAD can be read at the result, to share or prefetch them."""
    if kernel.noise_used + NOISE_AHEAD > kernel.noise_filled:
        kernel.refill_noise()
    kernel.noise_used += count
    return kernel.noise + kernel.noise_used - count


cdef inline float lock_of(Kernel kernel, int32_t word) noexcept nogil:
    return kernel.locks[word] if kernel.locks != NULL else 1


cdef inline float mass_of(const Chunk* chunk, Py_ssize_t at) noexcept nogil:
    return chunk.masses[at] if chunk.masses != NULL else 1


cdef inline float tag_lock_of(Kernel kernel, int32_t tag) noexcept nogil:
    return kernel.tag_locks[tag] if kernel.tag_locks != NULL else 1


cdef inline Py_ssize_t tag_count(Kernel kernel, Py_ssize_t at) noexcept nogil:
    """How many tags the sentence of position `at` has."""
    if not kernel.has_tags:
        return 0
    return kernel.tag_starts[kernel.chunk.sentences[at] + 1] - kernel.tag_starts[kernel.chunk.sentences[at]]


cdef inline int32_t tag_of(Kernel kernel, Py_ssize_t at, Py_ssize_t number) noexcept nogil:
    return kernel.tag_rows[kernel.tag_starts[kernel.chunk.sentences[at]] + number]


cdef inline float context_mass(Kernel kernel, Py_ssize_t at) noexcept nogil:
    """How many rows the context of position `at` has: words, their n-grams, and tags."""
    cdef const Chunk* chunk = &kernel.chunk
    cdef Py_ssize_t other
    cdef float mass = chunk.last[at] - chunk.first[at]
    if chunk.masses != NULL:
        mass = -chunk.masses[at]
        for other in range(chunk.first[at], chunk.last[at] + 1):
            mass += chunk.masses[other]
    return mass + tag_count(kernel, at)


cdef inline float context_share(Kernel kernel, float mass, bint back) noexcept nogil:
    """The weight of one row in a context of `mass` rows. As in the C tool, it divides one way only."""
    return 1 / max(mass, <float>1) if kernel.cbow_mean != back else 1
