"""DeepWalk and node2vec walks on a graph in CSR form, with no table for pairs of edges.

Having come from `previous`, node2vec takes an edge in proportion to its weight times a bias: 1/p back to
`previous`, 1 to a neighbour of `previous`, and 1/q to any other node.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from .common cimport SENTENCE_END, below, prefetch, random_at, scramble

import numpy as np


cdef enum:
    LANES = 16
    UNUSED = -2  # a place after the end of a short walk

cdef struct Random:
    uint64_t seed
    uint64_t drawn

cdef struct Choice:  # the run of edges that leads so far, in a weighted draw among runs
    double total
    int64_t start
    int64_t stop


cdef inline uint64_t next_bits(Random* random) noexcept nogil:
    random.drawn += 1
    return random_at(random.seed, random.drawn)


cdef inline double uniform(Random* random) noexcept nogil:
    return <int64_t>(next_bits(random) >> 11) * (1.0 / 9007199254740992.0)


cdef inline int64_t find(const int32_t* targets, int64_t start, int64_t stop, int32_t node) noexcept nogil:
    """The place of `node` in the sorted targets[start:stop], which is not empty, or -1."""
    cdef int64_t half, length = stop - start
    while length > 1:
        half = length >> 1
        start += half if targets[start + half] <= node else 0
        length -= half
    return start if targets[start] == node else -1


def running_shares(const int64_t[::1] offsets, const double[::1] weights):
    """For each edge, the share of its node's weight that lies on it and the edges before it."""
    result = np.empty(weights.shape[0])
    cdef double[::1] shares = result
    cdef int64_t node, edge
    cdef double total
    with nogil:
        for node in range(offsets.shape[0] - 1):
            total = 0
            for edge in range(offsets[node], offsets[node + 1]):
                total += weights[edge]
                shares[edge] = total
            for edge in range(offsets[node], offsets[node + 1]):
                shares[edge] /= total
    return result


@cython.final
cdef class Walker:
    """Walks a graph whose rows are sorted and hold no target twice. Threads may share it."""

    cdef const int64_t[::1] offsets
    cdef const int32_t[::1] targets
    cdef const double[::1] shares
    cdef bint is_weighted, is_biased
    # Divided by the larger of `near_bias` and `far_bias`, so that those two are chances of acceptance.
    cdef double return_bias, near_bias, far_bias

    def __init__(self, offsets, targets, shares, double p, double q):
        self.offsets, self.targets, self.shares = offsets, targets, shares
        self.is_weighted, self.is_biased = shares is not None, p != 1 or q != 1
        self.near_bias = min(q, 1.0)
        self.return_bias, self.far_bias = self.near_bias / p, self.near_bias / q

    cdef inline double mass_before(self, int32_t node, int64_t edge) noexcept nogil:
        """The weight of the edges of `node` that come before `edge`."""
        if not self.is_weighted:
            return edge - self.offsets[node]
        return self.shares[edge - 1] if edge > self.offsets[node] else 0

    cdef inline double mass(self, int32_t node, int64_t start, int64_t stop) noexcept nogil:
        return self.mass_before(node, stop) - self.mass_before(node, start)

    cdef inline int32_t draw(self, int32_t node, int64_t start, int64_t stop, Random* random) noexcept nogil:
        """The target of one of the edges start:stop of `node`, drawn by weight."""
        cdef int64_t half, length = stop - start
        if not self.is_weighted:
            return self.targets[start + below(<uint32_t>next_bits(random), <uint32_t>length)]
        cdef double point = self.mass_before(node, start) + uniform(random) * self.mass(node, start, stop)
        while length > 1:
            half = length >> 1
            start += half if self.shares[start + half - 1] <= point else 0
            length -= half
        return self.targets[start]

    cdef inline void offer(self, Choice* choice, int32_t node, int64_t start, int64_t stop, double bias,
                           Random* random) noexcept nogil:
        cdef double mass = bias * self.mass(node, start, stop)
        if mass > 0:
            choice.total += mass
            if uniform(random) * choice.total <= mass:
                choice.start, choice.stop = start, stop

    cdef int32_t exact_step(self, int32_t previous, int32_t node, Random* random) noexcept nogil:
        """Draw with no rejection, in time that follows the smaller of the two degrees.

        The edges to `previous` and its neighbours cut the row into runs, within which all edges have one bias.
        """
        cdef const int32_t* targets = &self.targets[0]
        cdef int64_t start = self.offsets[node], stop = self.offsets[node + 1]
        cdef int64_t their_start = self.offsets[previous], their_stop = self.offsets[previous + 1]
        cdef int64_t back = find(targets, start, stop, previous)
        cdef int64_t i, edge, done = start
        cdef bint has_fewer = stop - start <= their_stop - their_start
        cdef Choice choice = Choice(0, start, stop)
        if back >= 0:
            self.offer(&choice, node, back, back + 1, self.return_bias, random)
        for i in range(min(stop - start, their_stop - their_start)):
            if has_fewer:
                edge = start + i if find(targets, their_start, their_stop, targets[start + i]) >= 0 else -1
            else:
                edge = find(targets, start, stop, targets[their_start + i])
            if edge >= 0 and edge != back:
                self.offer_far(&choice, node, done, edge, back, random)
                self.offer(&choice, node, edge, edge + 1, self.near_bias, random)
                done = edge + 1
        self.offer_far(&choice, node, done, stop, back, random)
        return self.draw(node, choice.start, choice.stop, random)

    cdef inline void offer_far(self, Choice* choice, int32_t node, int64_t start, int64_t stop, int64_t back,
                               Random* random) noexcept nogil:
        if start <= back < stop:
            self.offer(choice, node, start, back, self.far_bias, random)
            start = back + 1
        self.offer(choice, node, start, stop, self.far_bias, random)

    cdef inline int32_t biased_step(self, int32_t previous, int32_t node, Random* random) noexcept nogil:
        """Draw by rejection until that has cost as much as `exact_step`. Both give the exact probabilities."""
        cdef const int32_t* targets = &self.targets[0]
        cdef int64_t start = self.offsets[node], stop = self.offsets[node + 1]
        cdef int64_t their_start = self.offsets[previous], their_stop = self.offsets[previous + 1]
        cdef int64_t back, _trial
        cdef int32_t target
        cdef double height, excess = 0
        # The part of the return bias above 1 is drawn apart, or a small p would have every other edge rejected.
        if self.return_bias > 1:
            back = find(targets, start, stop, previous)
            if back >= 0:
                excess = (self.return_bias - 1) * self.mass(node, back, back + 1) / self.mass(node, start, stop)
        for _trial in range(2 + min(stop - start, their_stop - their_start) // 2):
            height = uniform(random) * (1 + excess)
            if height >= 1:
                return previous
            target = self.draw(node, start, stop, random)
            if target == previous:
                if height < self.return_bias:
                    return target
            elif height < min(self.near_bias, self.far_bias):
                return target
            elif height < (self.near_bias if find(targets, their_start, their_stop, target) >= 0 else self.far_bias):
                return target
        return self.exact_step(previous, node, random)

    cdef inline bint extend(self, int32_t* walk, Py_ssize_t step, Py_ssize_t length, Random* random) noexcept nogil:
        """Set walk[step], and return whether the walk goes on."""
        cdef int32_t node = walk[step - 1]
        if step == length or self.offsets[node] == self.offsets[node + 1]:
            walk[step] = SENTENCE_END
            return False
        if self.is_biased and step > 1:
            walk[step] = self.biased_step(walk[step - 2], node, random)
        else:
            walk[step] = self.draw(node, self.offsets[node], self.offsets[node + 1], random)
        prefetch(&self.offsets[walk[step]])
        return True

    def walk(self, const int32_t[::1] starts, Py_ssize_t length, uint64_t seed, uint64_t first_number):
        """Node numbers of a walk from each of `starts`, each followed by the end of a sentence.

        A walk has `length` nodes unless it meets a dead end. It depends only on `seed` and its own number.
        """
        result = np.full((starts.shape[0], length + 1), UNUSED, np.int32)
        cdef int32_t[:, ::1] ids = result
        cdef Random randoms[LANES]
        cdef Py_ssize_t turn, group, lane, lanes, step, walking
        with nogil:
            # Several walks take turns, so that their cache misses overlap.
            for turn in range((starts.shape[0] + LANES - 1) // LANES):
                group = turn * LANES
                lanes = walking = min(<Py_ssize_t>LANES, starts.shape[0] - group)
                for lane in range(lanes):
                    randoms[lane] = Random(random_at(scramble(seed), first_number + group + lane), 0)
                    ids[group + lane, 0] = starts[group + lane]
                step = 1
                while walking:
                    for lane in range(lanes):
                        if ids[group + lane, step - 1] >= 0:
                            walking -= not self.extend(&ids[group + lane, 0], step, length, &randoms[lane])
                    step += 1
        return result[result != UNUSED]
