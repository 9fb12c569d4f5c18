"""Exact nearest-neighbour search over vectors stored as signed bytes."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from truelore.models.embedding import DIMENSIONS
from truelore.search.store import Similarity

# Rows are widened to floats this many at a time, which keeps them in the CPU cache.
_CHUNK_ROWS = 1024


def unit_rows(data: bytes) -> NDArray[np.float32]:
    rows = np.frombuffer(data, np.int8).reshape(-1, DIMENSIONS).astype(np.float32)
    rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
    return rows


def pack(vectors: Sequence[bytes]) -> bytes:
    """Return a document's matrix: the mean direction of its passages, then each passage."""
    data = b"".join(vectors)
    mean = unit_rows(data).mean(axis=0)
    return bytes(np.round(mean * (127 / np.abs(mean).max())).astype(np.int8).tobytes()) + data


def unpack(matrix: bytes) -> list[bytes]:
    """Return the passages' vectors that `pack` was given."""
    return [matrix[at : at + DIMENSIONS] for at in range(DIMENSIONS, len(matrix), DIMENSIONS)]


class VectorIndex:
    """The packed matrices of many documents. Each ranks by its mean plus its best passage."""

    def __init__(self, documents: Iterable[tuple[int, bytes]]) -> None:
        data = bytearray()
        self._indexes: dict[int, int] = {}
        starts: list[int] = []
        for number, matrix in documents:
            self._indexes[number] = len(starts)
            starts.append(len(data) // DIMENSIONS)
            data += matrix
        self._rows = np.frombuffer(data, np.int8).reshape(-1, DIMENSIONS)
        self._starts = np.array([*starts, len(self._rows)])

    def nearest(
        self, vector: bytes, limit: int, also: Iterable[int], hidden: Iterable[int]
    ) -> dict[int, Similarity]:
        if not self._indexes:
            return {}
        query, cosines = unit_rows(vector)[0], np.empty(len(self._rows), np.float32)
        for first in range(0, len(cosines), _CHUNK_ROWS):
            rows = self._rows[first : first + _CHUNK_ROWS].astype(np.float32)
            norms = np.sqrt(np.einsum("ij,ij->i", rows, rows))
            cosines[first : first + _CHUNK_ROWS] = rows @ query / norms
        starts = self._starts[:-1]
        scores = cosines[starts] + np.maximum.reduceat(cosines, starts)
        scores[[self._indexes[number] for number in hidden if number in self._indexes]] = -np.inf
        numbers = list(self._indexes)
        best = [numbers[index] for index in np.argsort(-scores)[:limit] if scores[index] > -np.inf]
        found = {}
        for number in (*best, *(number for number in also if number in self._indexes)):
            index = self._indexes[number]
            mean, *passages = cosines[self._starts[index] : self._starts[index + 1]].tolist()
            found[number] = Similarity(mean, passages)
        return found
