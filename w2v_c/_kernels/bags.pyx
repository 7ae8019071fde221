"""Moves bags of words between token lists, lists of (id, weight) pairs and CSR arrays."""

from cpython.dict cimport PyDict_GetItemWithError
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.object cimport PyObject
from libc.stdint cimport int32_t, int64_t

from .common cimport SENTENCE_END

import numpy as np


def count_ids(const int32_t[::1] ids, Py_ssize_t terms):
    """The unsorted CSR arrays (counts, indices, row starts) for sentences of ids."""
    indptr_array = np.zeros(np.count_nonzero(np.asarray(ids) == SENTENCE_END) + 1, np.int64)
    indices_array, data_array = np.empty(ids.shape[0], np.int32), np.zeros(ids.shape[0])
    cdef int64_t[::1] indptr = indptr_array
    cdef int32_t[::1] indices = indices_array
    cdef double[::1] data = data_array
    cdef int64_t[::1] latest = np.full(terms, -1, np.int64)  # each term's last entry
    cdef Py_ssize_t i, row = 0, count = 0
    with nogil:
        for i in range(ids.shape[0]):
            if ids[i] == SENTENCE_END:
                row += 1
                indptr[row] = count
            elif ids[i] >= 0:
                if latest[ids[i]] < indptr[row]:
                    latest[ids[i]], indices[count] = count, ids[i]
                    count += 1
                data[latest[ids[i]]] += 1
    return data_array[:count], indices_array[:count], indptr_array


cdef void sort_ids(int64_t* ids, Py_ssize_t count) noexcept nogil:
    """Shell sort: most documents are too short to repay a call to `qsort`."""
    cdef Py_ssize_t gap = count, i, at
    cdef int64_t value
    while gap > 1:
        gap = max(gap * 3 // 10, 1)
        for i in range(gap, count):
            value, at = ids[i], i
            while at >= gap and ids[at - gap] > value:
                ids[at] = ids[at - gap]
                at -= gap
            ids[at] = value


def count_tokens(list tokens, dict ids):
    """The sorted (id, count) pairs of those `tokens` that are in `ids`; None if one is not a plain str."""
    cdef int64_t* found = <int64_t*>PyMem_Malloc((len(tokens) + 1) * sizeof(int64_t))
    cdef PyObject* entry
    cdef Py_ssize_t count = 0, i, start = 0
    cdef list pairs = []
    if found == NULL:
        raise MemoryError()
    try:
        for token in tokens:
            if type(token) is not str:
                return None
            entry = PyDict_GetItemWithError(ids, token)
            if entry != NULL:
                found[count] = <object>entry
                count += 1
        sort_ids(found, count)
        for i in range(1, count + 1):
            if i == count or found[i] != found[start]:
                pairs.append((found[start], i - start))
                start = i
        return pairs
    finally:
        PyMem_Free(found)


cdef with_room(array):
    larger = np.empty(4 * len(array))  # pages that are never written take no memory
    larger[:len(array)] = array
    return larger


def pairs_to_arrays(documents):
    """The CSR arrays (weights, ids, row starts) for bags of (id, weight) pairs. The ids are floats, unchecked."""
    cdef list pairs, starts = [0]
    cdef Py_ssize_t count = 0
    ids_array, data_array = np.empty(256), np.empty(256)
    cdef double[::1] ids = ids_array, data = data_array
    for document in documents:
        try:
            pairs = document if type(document) is list else list(document)
            for term, weight in pairs:
                if count == ids.shape[0]:
                    ids_array, data_array = with_room(ids_array), with_room(data_array)
                    ids, data = ids_array, data_array
                ids[count], data[count] = term, weight
                count += 1
        except (TypeError, ValueError) as error:
            raise TypeError(
                f"a document must be a list of (id, weight) pairs, as from Dictionary.doc2bow: {error}") from None
        starts.append(count)
    return data_array[:count], ids_array[:count], np.array(starts, np.int64)
