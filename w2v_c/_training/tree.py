"""The Huffman tree of hierarchical softmax, as each word's path from the root."""

from typing import NamedTuple

import numpy as np

from .._kernels.tables import huffman_tree, tree_paths
from .._support.arrays import split_rows
from .._support.limits import MAX_TREE_DEPTH


class Paths(NamedTuple):
    """Word i takes `steps[starts[i]:starts[i + 1]]`, each of them 2 * inner node + branch."""

    starts: np.ndarray
    steps: np.ndarray

    @classmethod
    def huffman(cls, counts: np.ndarray, seed: int | None = 0) -> Paths:
        # Words that were never seen would otherwise hang in one long chain.
        weights = np.where(counts > 0, counts, counts[counts > 0].min(initial=1))
        # Ties are broken at random. In order, they fill each subtree with words of one count, which trains worse.
        weights = weights * (1 + 1e-9 * np.random.default_rng(seed).random(len(weights)))
        return cls(*tree_paths(*huffman_tree(weights), MAX_TREE_DEPTH))

    @classmethod
    def of_fasttext(cls, counts: np.ndarray) -> Paths:
        """The tree that fastText builds, which its files do not store."""
        word_turns, node_turns = huffman_tree(np.maximum(counts[::-1], 1), nodes_first=True)
        return cls(*tree_paths(word_turns[::-1].copy(), node_turns, MAX_TREE_DEPTH))

    @classmethod
    def of(cls, codes: np.ndarray, points: np.ndarray, node_count: int) -> Paths:
        """The paths that gensim's `code` and `point` attributes of the words describe."""
        depths = np.fromiter(map(np.size, codes), np.int64, len(codes))
        nodes, branches = np.hstack(list(points)).astype(np.int64), np.hstack(list(codes)).astype(np.int64)
        is_whole = len(nodes) == len(branches) and all(np.ndim(code) == 1 for code in codes[-1:])
        if not is_whole or depths.max() > MAX_TREE_DEPTH or ((nodes < 0) | (nodes >= node_count)).any():
            raise ValueError("the code and point attributes of wv do not form a tree; build the vocabulary anew")
        return cls(np.concatenate([[0], np.cumsum(depths)]), (2 * nodes + (branches & 1)).astype(np.int32))

    def as_attributes(self) -> dict[str, np.ndarray]:
        """Read-only, as a model notices a path that is replaced, but not one that is edited."""
        codes, points = (self.steps & 1).astype(np.uint8), (self.steps >> 1).astype(np.uint32)
        codes.flags.writeable = points.flags.writeable = False
        return {"code": split_rows(codes, self.starts), "point": split_rows(points, self.starts)}

    def grafted(self, counts: np.ndarray, first_node: int) -> Paths:
        """These paths, and ones for the further words in `counts`, on new nodes from `first_node` on.

        The new words form a subtree that shares the place of one rare, shallow word. So no path
        changes, but for one more step on that word's, and what the old nodes learned stays true.
        """
        old = len(self.starts) - 1
        if len(counts) == old:
            return self
        subtree = Paths.huffman(counts[old:])
        host = int(np.argmin(counts[:old] + np.diff(self.starts) * counts[old:].sum() / len(counts)))
        end = self.starts[host + 1]
        stem = np.append(self.steps[self.starts[host] : end], np.int32(2 * first_node + 1))
        added = np.insert(
            subtree.steps + 2 * (first_node + 1),
            np.repeat(subtree.starts[:-1], len(stem)),
            np.tile(stem, len(counts) - old),
        )
        depths = np.concatenate([np.diff(self.starts), np.diff(subtree.starts) + len(stem)])
        depths[host] += 1
        if depths.max() > MAX_TREE_DEPTH:
            raise ValueError(f"vocabulary updates have made the tree deeper than the limit of {MAX_TREE_DEPTH}")
        steps = np.concatenate([np.insert(self.steps, end, 2 * first_node), added]).astype(np.int32)
        return Paths(np.concatenate([[0], np.cumsum(depths)]), steps)
