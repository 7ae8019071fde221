from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from .rows cimport Rows, RowView
from .subwords cimport Composer


cdef struct Chunk:
    # The words that survived subsampling. Those in [begin, end) train; the rest are their context.
    int32_t* words
    int32_t* first  # first and last position in each word's window
    int32_t* last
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
    cdef object chunk_buffer, input_buffer
    cdef readonly dict views
    cdef Composer composer

    cdef bint skip_gram, cbow_mean, shrink_windows, spare_input, use_tree
    cdef bint samples_windows
    cdef bint context_is_input
    cdef Py_ssize_t size, stride, window, negative, vocabulary_size, chunk_length, merge_every

    cdef Rows* inputs
    cdef Rows* outputs
    cdef Rows* nodes
    cdef const float* locks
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
    cdef void gather(self, const int32_t* ids, Py_ssize_t length, Py_ssize_t start, Py_ssize_t stop,
                     uint64_t seed, int64_t position) noexcept nogil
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


cdef inline float context_mass(const Chunk* chunk, Py_ssize_t at) noexcept nogil:
    """How many rows the context of position `at` has."""
    cdef Py_ssize_t other
    cdef float mass = -mass_of(chunk, at)
    for other in range(chunk.first[at], chunk.last[at] + 1):
        mass += mass_of(chunk, other)
    return mass
