"""Counts words and word pairs, and finds known phrases in a run of ids.

A pair is counted under its words, joined by a separator. `SEPARATOR` is a byte that UTF-8 never uses, so with it
the pair of `a` and `b` does not share a count with the word `a_b`.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcmp, memcpy, memmove, memset

from .common cimport SENTENCE_END, prefetch, scramble
from .tokens cimport INTEGER_TAG, OBJECT_TAG, TokenTable, head_of, resized, same_bytes

import numpy as np

SEPARATOR = b"\xff"


cdef enum:
    BATCH = 64
    SHORT_WORD = 20  # bytes
    PLACE_BITS = 40  # of a slot: one more than a record's offset / 4. The rest are bits of its hash.

cdef packed struct Record:
    int64_t count
    uint32_t length  # of the UTF-8 that follows, padded to four bytes

cdef struct Word:
    int64_t seen  # since the counts were last settled; only the first time is in them
    uint32_t length
    uint8_t text[SHORT_WORD]  # a short word's bytes, so that one cache line serves it


cdef inline uint64_t hash_of(const uint8_t* key, Py_ssize_t length) noexcept nogil:
    return scramble(head_of(key, length) + length)


cdef inline uint8_t* key_of(const Record* record) noexcept nogil:
    return <uint8_t*>(record + 1)


cdef inline Py_ssize_t size_of(Py_ssize_t length) noexcept nogil:
    return sizeof(Record) + (length + 3) // 4 * 4


@cython.final
cdef class PhraseCounts:
    """A count for each string, in about 40 bytes."""

    cdef uint64_t* slots
    cdef uint8_t* records
    cdef size_t size
    cdef Py_ssize_t count, used, capacity

    def __cinit__(self):
        self.index(1024)

    def __dealloc__(self):
        free(self.slots)
        free(self.records)

    def __len__(self):
        return self.count

    cdef int index(self, size_t size) except -1 nogil:
        cdef uint64_t* slots = <uint64_t*>calloc(size, sizeof(uint64_t))
        if slots == NULL:
            with gil:
                raise MemoryError("no memory left for the phrase counts; lower max_vocab_size")
        free(self.slots)
        self.slots, self.size = slots, size
        cdef Py_ssize_t offset = 0, batch, i
        cdef uint64_t hashes[BATCH]
        cdef Py_ssize_t offsets[BATCH]
        cdef Record* record
        cdef size_t at
        while offset < self.used:
            batch = 0
            while offset < self.used and batch < BATCH:
                record = <Record*>(self.records + offset)
                hashes[batch], offsets[batch] = hash_of(key_of(record), record.length), offset
                prefetch(slots + self.home(hashes[batch]))
                offset += size_of(record.length)
                batch += 1
            for i in range(batch):
                at = self.home(hashes[i])
                while slots[at]:
                    at = at + 1 if at + 1 < self.size else 0
                slots[at] = hashes[i] >> PLACE_BITS << PLACE_BITS | (offsets[i] // 4 + 1)
        return 0

    cdef inline size_t home(self, uint64_t hashed) noexcept nogil:
        return (hashed & 0x3FFFFFFF) * self.size >> 30

    cdef inline Record* record_at(self, uint64_t slot) noexcept nogil:
        return <Record*>(self.records + 4 * ((slot & ((1ULL << PLACE_BITS) - 1)) - 1))

    cdef inline uint64_t* slot_for(self, const uint8_t* key, Py_ssize_t length, uint64_t hashed) noexcept nogil:
        cdef size_t at = self.home(hashed)
        cdef Record* record
        while self.slots[at]:
            if self.slots[at] >> PLACE_BITS == hashed >> PLACE_BITS:
                record = self.record_at(self.slots[at])
                if record.length == length and same_bytes(key_of(record), key, length):
                    break
            at = at + 1 if at + 1 < self.size else 0
        return self.slots + at

    cdef inline int64_t count_of(self, const uint8_t* key, Py_ssize_t length) noexcept nogil:
        cdef uint64_t slot = self.slot_for(key, length, hash_of(key, length))[0]
        return self.record_at(slot).count if slot else 0

    cdef int add_hashed(self, const uint8_t* key, Py_ssize_t length, uint64_t hashed, int64_t count) except -1 nogil:
        cdef uint64_t* slot = self.slot_for(key, length, hashed)
        cdef Record* record
        if slot[0]:
            self.record_at(slot[0]).count += count
            return 0
        if self.used + size_of(length) > self.capacity:
            self.records = <uint8_t*>resized(self.records, 2 * (self.used + size_of(length)))
            self.capacity = 2 * (self.used + size_of(length))
        record = <Record*>(self.records + self.used)
        (<uint32_t*>(self.records + self.used + size_of(length)) - 1)[0] = 0
        record.count, record.length = count, length
        memcpy(key_of(record), key, length)
        slot[0] = hashed >> PLACE_BITS << PLACE_BITS | (self.used // 4 + 1)
        self.used += size_of(length)
        self.count += 1
        if 4 * <size_t>self.count > 3 * self.size:
            self.index(self.size * (7 if self.size >> 21 else 10) // 5)  # a large table grows in smaller steps
        return 0

    def get(self, bytes key):
        return self.count_of(key, len(key))

    def add(self, bytes key, int64_t count):
        self.add_hashed(key, len(key), hash_of(key, len(key)), count)

    def keys(self):
        cdef Py_ssize_t offset = 0, length
        while offset < self.used:
            length = (<Record*>(self.records + offset)).length
            yield self.records[offset + sizeof(Record):offset + sizeof(Record) + length]
            offset += size_of(length)

    def as_array(self):
        """A copy of the records, which `add_array` reads."""
        return np.array(<uint8_t[:self.used]>self.records) if self.used else np.zeros(0, np.uint8)

    def add_array(self, const uint8_t[::1] records):
        cdef Py_ssize_t offset = 0, left
        cdef const Record* record
        while offset < records.shape[0]:
            record, left = <const Record*>&records[offset], records.shape[0] - offset
            if left < <Py_ssize_t>sizeof(Record) or left < size_of(record.length):
                raise ValueError("the phrase counts are corrupt")
            self.add_hashed(key_of(record), record.length, hash_of(key_of(record), record.length), record.count)
            offset += size_of(record.length)

    cpdef int prune(self, int64_t min_count) except -1:
        cdef Py_ssize_t offset = 0, kept = 0, size
        self.count = 0
        while offset < self.used:
            size = size_of((<Record*>(self.records + offset)).length)
            if (<Record*>(self.records + offset)).count >= min_count:
                memmove(self.records + kept, self.records + offset, size)
                kept += size
                self.count += 1
            offset += size
        self.used = kept
        return self.index(self.size)

    def spelt_with(self, bytes delimiter):
        """A table with `delimiter` in place of each `SEPARATOR`. Keys that then look alike add up."""
        cdef PhraseCounts result = PhraseCounts()
        cdef Py_ssize_t offset = 0
        cdef const Record* record
        cdef bytes key
        result.index(self.size)
        while offset < self.used:
            record = <Record*>(self.records + offset)
            key = key_of(record)[:record.length].replace(SEPARATOR, delimiter)
            result.add_hashed(key, len(key), hash_of(key, len(key)), record.count)
            offset += size_of(record.length)
        return result

    def candidates(self, Py_ssize_t offset, double min_count, bytes separator, bint has_connectors):
        """Each way to read a string counted `min_count` times as a known word, perhaps a middle, and another.

        Returns rows of: the three counts; where the string is; and the end of its first word, the start of
        its last and its length. Whether a middle is made of connectors is left to the caller.
        That is one batch, from `offset`. With it comes the offset of the next, or 0.
        """
        cdef const uint8_t* glue = separator
        cdef Py_ssize_t width = len(separator), found = 0, end, gap, gaps_from, gaps_to
        cdef bint has_one_reading = separator == SEPARATOR
        cdef int64_t first_count, last_count
        cdef const Record* record
        cdef const uint8_t* key
        result = np.empty((8192, 7), np.int64)
        cdef int64_t[:, ::1] rows = result
        while offset < self.used and found < 8000:
            record = <Record*>(self.records + offset)
            key = key_of(record)
            for end in range(1, record.length - width if record.count >= min_count else 0):
                if width and (key[end] != glue[0] or memcmp(key + end, glue, width) != 0):
                    continue
                first_count = self.count_of(key, end)
                gaps_from, gaps_to = end, record.length - width if has_connectors else end + 1
                if has_one_reading:
                    gaps_from = record.length - 1
                    while key[gaps_from] != glue[0]:
                        gaps_from -= 1
                    gaps_to = min(gaps_from + 1, gaps_to)
                for gap in range(gaps_from, gaps_to if first_count else 0):
                    if memcmp(key + gap, glue, width) != 0:
                        continue
                    last_count = self.count_of(key + gap + width, record.length - gap - width)
                    if last_count:
                        if found == rows.shape[0]:
                            result = np.concatenate([result, result])
                            rows = result
                        rows[found, 0], rows[found, 1], rows[found, 2] = first_count, last_count, record.count
                        rows[found, 3], rows[found, 4] = offset + sizeof(Record), end
                        rows[found, 5], rows[found, 6] = gap + width, record.length
                        found += 1
                if has_one_reading:
                    break
            offset += size_of(record.length)
        return result[:found], (offset if offset < self.used else 0)

    def parts(self, const int64_t[:, ::1] candidates):
        """The first word, what lies between, and the last word of each of `candidates`."""
        cdef Py_ssize_t row
        cdef bytes key
        cdef list result = []
        for row in range(candidates.shape[0]):
            key = self.records[candidates[row, 3]:candidates[row, 3] + candidates[row, 6]]
            result.append((key[:candidates[row, 4]], key[candidates[row, 4]:candidates[row, 5]],
                           key[candidates[row, 5]:]))
        return result


@cython.final
cdef class PhraseLearner:
    """Counts the ids of `table`, whose first `connectors` are the connector words. `finish` gives the counts."""

    cdef PhraseCounts counts
    cdef readonly int64_t min_reduce, tokens
    cdef TokenTable table
    cdef bytes separator
    cdef Py_ssize_t connectors, max_size
    cdef Word* words  # for each id
    cdef int32_t* unsettled  # the ids that have been seen
    cdef Py_ssize_t word_count, word_capacity, unsettled_count
    cdef uint8_t* text  # the words of this batch, joined, so that each pair is a run of it
    cdef Py_ssize_t used, capacity
    cdef Py_ssize_t opened  # where the last word that was no connector starts; -1 at the start of a sentence
    cdef Py_ssize_t starts[BATCH + 2]
    cdef Py_ssize_t lengths[BATCH + 2]
    cdef uint64_t hashes[BATCH + 2]
    cdef Py_ssize_t waiting

    def __cinit__(self, TokenTable table, Py_ssize_t connectors, bytes separator, Py_ssize_t max_size):
        self.counts, self.min_reduce, self.opened = PhraseCounts(), 1, -1
        self.table, self.connectors, self.separator, self.max_size = table, connectors, separator, max_size

    def __dealloc__(self):
        free(self.text)
        free(self.words)
        free(self.unsettled)

    cdef inline const uint8_t* bytes_of(self, int32_t id) noexcept nogil:
        return self.table.arena + self.table.entries[id].offset

    cdef int take_new_words(self) except -1:
        cdef Word* word
        if self.table.count > self.word_capacity:
            self.words = <Word*>resized(self.words, self.table.capacity * sizeof(Word))
            self.unsettled = <int32_t*>resized(self.unsettled, self.table.capacity * sizeof(int32_t))
            self.word_capacity = self.table.capacity
        while self.word_count < self.table.count:
            word = self.words + self.word_count
            memset(word, 0, sizeof(Word))
            word.length = self.table.entries[self.word_count].length
            memcpy(word.text, self.bytes_of(self.word_count), min(word.length, <uint32_t>SHORT_WORD))
            if word.text[0] >= OBJECT_TAG:
                (token,) = self.table.keys(np.array([self.word_count], np.int64))
                raise TypeError(f"phrases are made of strings, not {token!r}")
            self.word_count += 1
        return 0

    cdef inline void queue(self, Py_ssize_t start) noexcept nogil:
        self.starts[self.waiting], self.lengths[self.waiting] = start, self.used - start
        self.waiting += 1

    cdef int flush(self) except -1:
        """Count the queued keys, in three passes so that their cache misses overlap."""
        cdef Py_ssize_t i, keep = self.used if self.opened < 0 else self.opened
        cdef uint64_t slot
        for i in range(self.waiting):
            self.hashes[i] = hash_of(self.text + self.starts[i], self.lengths[i])
            prefetch(self.counts.slots + self.counts.home(self.hashes[i]))
        for i in range(self.waiting):
            slot = self.counts.slots[self.counts.home(self.hashes[i])]
            prefetch(self.counts.record_at(slot if slot >> PLACE_BITS == self.hashes[i] >> PLACE_BITS else 1))
        for i in range(self.waiting):
            self.counts.add_hashed(self.text + self.starts[i], self.lengths[i], self.hashes[i], 1)
        if keep:
            memmove(self.text, self.text + keep, self.used - keep)
        self.waiting, self.used, self.opened = 0, self.used - keep, min(self.opened, 0)
        return 0

    cdef int settle(self) except -1:
        """Add the words' repeats to the counts."""
        cdef Py_ssize_t i
        cdef Word* word
        cdef const uint8_t* key
        for i in range(self.unsettled_count):
            word, key = self.words + self.unsettled[i], self.bytes_of(self.unsettled[i])
            if word.seen > 1:
                self.counts.add_hashed(key, word.length, hash_of(key, word.length), word.seen - 1)
            word.seen = 0
        self.unsettled_count = 0
        return 0

    def learn(self, const int32_t[::1] ids):
        cdef const uint8_t* glue = self.separator
        cdef Word* word
        cdef Py_ssize_t i, at, start, width = len(self.separator)
        self.take_new_words()
        for i in range(ids.shape[0]):
            if ids[i] == SENTENCE_END:
                self.opened = -1
                if self.counts.count + self.waiting > self.max_size:
                    self.flush()
                    if self.counts.count > self.max_size:
                        self.settle()
                        self.counts.prune(self.min_reduce)
                        self.min_reduce += 1
                continue
            prefetch(self.words + max(ids[min(i + 12, ids.shape[0] - 1)], 0))
            word, start = self.words + ids[i], self.used + width
            if start + word.length + SHORT_WORD > self.capacity:
                self.text = <uint8_t*>resized(self.text, 2 * (start + word.length + SHORT_WORD))
                self.capacity = 2 * (start + word.length + SHORT_WORD)
            self.text[self.used] = glue[0]
            for at in range(1, width):
                self.text[self.used + at] = glue[at]
            memcpy(self.text + start, word.text, SHORT_WORD)
            if word.length > SHORT_WORD:
                memcpy(self.text + start, self.bytes_of(ids[i]), word.length)
            self.used = start + word.length
            self.tokens += 1
            if ids[i] >= self.connectors:
                if not word.seen:
                    self.queue(start)
                    self.unsettled[self.unsettled_count] = ids[i]
                    self.unsettled_count += 1
                word.seen += 1
                if self.opened >= 0:
                    self.queue(self.opened)
                self.opened = start
            if self.waiting >= BATCH:
                self.flush()
        self.flush()

    def finish(self):
        self.settle()
        return self.counts


def find_phrases(const int32_t[::1] ids, TokenTable edges, int32_t connectors, int32_t openers, int32_t words):
    """The (start, stop, last edge) of each phrase in `ids`, taken greedily from the left.

    Ids below `connectors` are connector words, those below `openers` can start a phrase, and those from
    `words` on are in none. A phrase is a path: from its first word's id, each next word leads along the
    edge `state * words + word` to the state `words + edge`.
    """
    result = np.empty((ids.shape[0] // 2, 3), np.int64)
    cdef int64_t[:, ::1] found = result
    cdef Py_ssize_t i, start = 0, count = 0
    cdef int64_t state = -1
    cdef int32_t word, edge
    with nogil:
        for i in range(ids.shape[0]):
            word, edge = ids[i], -1
            if state >= 0 and 0 <= word < words:
                edge = edges.tally_integer(INTEGER_TAG, state * words + word)
            if 0 <= word < connectors:
                state = words + edge if edge >= 0 else -1
            elif edge >= 0:
                found[count, 0], found[count, 1], found[count, 2] = start, i + 1, edge
                count += 1
                state = -1
            else:
                state, start = (word if word < openers else -1), i
    return result[:count]


def join_ids(const int32_t[::1] ids, const int64_t[:, ::1] found, const int32_t[::1] phrase_ids):
    result = np.empty(ids.shape[0], np.int32)
    cdef int32_t[::1] joined = result
    cdef Py_ssize_t at = 0, count = 0, phrase = 0
    while at < ids.shape[0]:
        if phrase < found.shape[0] and found[phrase, 0] == at:
            joined[count], at = phrase_ids[found[phrase, 2]], found[phrase, 1]
            phrase += 1
        else:
            joined[count] = ids[at]
            at += 1
        count += 1
    return result[:count]


def join_lists(list sentences, const int64_t[:, ::1] found, list names):
    """New lists for `sentences`, in whose ids `found` was found."""
    cdef list sentence, joined, result = []
    cdef Py_ssize_t origin = 0, phrase = 0, done, i
    for sentence in sentences:
        if phrase == found.shape[0] or found[phrase, 0] >= origin + len(sentence):
            joined = sentence[:]
        else:
            joined, done = [], 0
            while phrase < found.shape[0] and found[phrase, 0] < origin + len(sentence):
                for i in range(done, found[phrase, 0] - origin):
                    joined.append(sentence[i])
                joined.append(names[found[phrase, 2]])
                done = found[phrase, 1] - origin
                phrase += 1
            for i in range(done, len(sentence)):
                joined.append(sentence[i])
        result.append(joined)
        origin += len(sentence) + 1
    return result
