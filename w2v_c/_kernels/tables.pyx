"""Builds the tables that training reads: the alias table for negatives, and the Huffman tree."""

from libc.stdint cimport int32_t, int64_t, uint32_t

import numpy as np


def alias_table(weights):
    """Walker's table for drawing i with a chance proportional to `weights[i]`.

    Row i holds a threshold out of 2**32 and an alias. A draw picks a row evenly, and gives the
    row's own number below the threshold and its alias otherwise.
    """
    cdef Py_ssize_t count = len(weights)
    cdef double[::1] mass = np.asarray(weights, np.float64) * (count / np.sum(weights))
    result = np.full((count, 2), 0xFFFFFFFF, np.uint32)
    result[:, 1] = np.arange(count)
    cdef uint32_t[:, ::1] table = result
    cdef int64_t[::1] light = np.flatnonzero(np.asarray(mass) < 1)
    cdef int64_t[::1] heavy = np.flatnonzero(np.asarray(mass) >= 1)
    cdef Py_ssize_t next_light = 0, giver = 0, taker
    while giver < heavy.shape[0]:
        if mass[heavy[giver]] < 1:  # it has given so much that it now needs topping up itself
            taker = heavy[giver]
            giver += 1
            if giver == heavy.shape[0]:
                break
        elif next_light < light.shape[0]:
            taker = light[next_light]
            next_light += 1
        else:
            break
        table[taker, 0] = <uint32_t>(max(mass[taker], 0) * 4294967295.0)
        table[taker, 1] = heavy[giver]
        mass[heavy[giver]] -= 1 - mass[taker]
    return result


def huffman_tree(counts, bint nodes_first=False):
    """The Huffman tree for `counts`, as the turn that leads to each word and to each inner node.

    A turn is 2 * parent + branch, and -1 leads to the root. Inner nodes are numbered from the root
    down, heaviest first. Of a word and a node of equal weight the word is taken first, unless `nodes_first`.
    """
    cdef int64_t[::1] order = np.argsort(counts, kind="stable")
    cdef Py_ssize_t words = order.shape[0], nodes = words - 1
    word_turns, node_turns = np.full(words, -1, np.int32), np.full(nodes, -1, np.int32)
    cdef int32_t[::1] to_word = word_turns, to_node = node_turns
    cdef double[::1] word_weight = np.asarray(counts, np.float64)[order]
    cdef double[::1] node_weight = np.zeros(nodes)
    cdef Py_ssize_t next_word = 0, next_node = nodes - 1, node, branch
    # Nodes are made in order of weight, so two queues do the work of a heap.
    for node in range(nodes - 1, -1, -1):
        for branch in range(2):
            if next_word < words and (next_node == node or word_weight[next_word] < node_weight[next_node] or (
                    word_weight[next_word] == node_weight[next_node] and not nodes_first)):
                to_word[order[next_word]] = 2 * node + branch
                node_weight[node] += word_weight[next_word]
                next_word += 1
            else:
                to_node[next_node] = 2 * node + branch
                node_weight[node] += node_weight[next_node]
                next_node -= 1
    return word_turns, node_turns


def tree_paths(const int32_t[::1] word_turns, const int32_t[::1] node_turns, Py_ssize_t max_depth):
    """Each word's turns from the root down: word i has `steps[starts[i]:starts[i + 1]]`."""
    cdef Py_ssize_t word, depth, words = word_turns.shape[0]
    cdef int32_t turn
    starts_array = np.zeros(words + 1, np.int64)
    cdef int64_t[::1] starts = starts_array
    for word in range(words):
        turn, depth = word_turns[word], 0
        while turn >= 0:
            if turn >> 1 >= node_turns.shape[0] or depth == max_depth:
                raise ValueError(f"the Huffman tree is damaged, or deeper than the limit of {max_depth}")
            turn = node_turns[turn >> 1]
            depth += 1
        starts[word + 1] = starts[word] + depth
    steps_array = np.empty(starts[words], np.int32)
    cdef int32_t[::1] steps = steps_array
    for word in range(words):
        turn = word_turns[word]
        for depth in range(starts[word + 1] - 1, starts[word] - 1, -1):
            steps[depth] = turn
            turn = node_turns[turn >> 1]
    return starts_array, steps_array
