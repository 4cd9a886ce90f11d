"""The arithmetic of dual scaling."""

from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
import numpy.typing as npt

from basketry.run.job import Job

Floats: TypeAlias = npt.NDArray[np.float64]

_LEAST_EIGENVALUE = 1e-8
# Eigenvalues, distances and right angles that differ by no more than this are equal.
_TOLERANCE = 1e-9
# Up to this many items, the eigenvectors take too little time to interrupt.
_QUICK = 400


@dataclass(frozen=True)
class Geometry:
    """Items as points, a row each."""

    eigenvalues: Floats
    coordinates: Floats
    # The squared chi-square distances between the items, and from each to the origin.
    distances: Floats
    origin: Floats

    @cached_property
    def _farthest(self) -> Floats:
        """For each item, the largest distance to one that is at most 90° from it."""
        directions = self.coordinates / np.linalg.norm(self.coordinates, axis=1, keepdims=True)
        ahead = directions @ directions.T >= -_TOLERANCE
        farthest: Floats = np.max(self.distances * ahead, axis=1, initial=0)
        return farthest

    def oriented(self) -> Floats:
        """The coordinates, with each axis pointing to the first of its outermost items."""
        points = self.coordinates
        if not points.size:
            return points
        outermost = np.abs(points).round(9).argmax(axis=0, keepdims=True)
        oriented: Floats = points * np.sign(np.take_along_axis(points, outermost, axis=0))
        return oriented

    def radii(self, ratio: float) -> Floats:
        if ratio == 0:
            return self.origin
        return self.origin + ratio * np.maximum(self._farthest - self.origin, 0)

    def grid(self, ratio: float) -> npt.NDArray[np.uint8]:
        """A row per centre: 0 outside its cluster, 2 for its nearest items, 1 for the others."""
        nearest, members = (
            self.distances <= radii[:, None] * (1 + _TOLERANCE)
            for radii in (self.origin, self.radii(ratio))
        )
        np.fill_diagonal(nearest, False)
        return np.add(nearest, members, dtype=np.uint8)


def scale(cells: Floats, counts: Floats, baskets: int, job: Job) -> Geometry:
    """Place the items, given the cells of their matrix, their counts and the number of baskets."""
    matrix = cells.reshape(len(counts), len(counts))
    if len(counts) <= _QUICK:
        return _place(matrix, counts, baskets)
    # LAPACK cannot be interrupted, so it gets a thread that can be left to finish on its own.
    pool = ThreadPoolExecutor(1)
    placing = pool.submit(_place, matrix, counts, baskets)
    pool.shutdown(wait=False)
    while not wait([placing], timeout=0.05).done:
        job.tick()
    return placing.result()


def _axes(matrix: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """The eigenvalues that are not zero, descending, and their vectors as columns."""
    values, vectors = np.linalg.eigh(matrix)
    kept = np.count_nonzero(values > _LEAST_EIGENVALUE)
    values, vectors = values[::-1][:kept], vectors[:, ::-1][:, :kept]
    # Any basis serves for a repeated eigenvalue, but each gives other distances. This one depends
    # on neither the solver nor the order of the items.
    edges = np.flatnonzero(np.diff(values, prepend=np.inf, append=-np.inf) < -_TOLERANCE)
    for group in np.flatnonzero(np.diff(edges) > 1):
        tied = vectors[:, edges[group] : edges[group + 1]]
        weighted = tied * counts[:, None]
        tied[:] = np.ascontiguousarray(tied) @ np.linalg.eigh(weighted.T @ weighted)[1]
    return values, vectors


def _place(matrix: Floats, counts: Floats, baskets: int) -> Geometry:
    values, vectors = _axes(matrix, counts)
    # Textbook correspondence analysis divides by the root of the counts here. SCIM multiplies.
    coordinates = vectors * np.sqrt(counts)[:, None]
    spread = np.einsum("i,ik,ik->k", counts, coordinates, coordinates)
    coordinates *= np.sqrt(values * counts.sum() / spread)
    points = coordinates * values**0.25
    points *= np.sqrt(baskets / counts)[:, None]
    distances = points @ points.T
    origin = distances.diagonal().copy()
    distances *= -2
    distances += np.add.outer(origin, origin)
    return Geometry(values, coordinates, np.maximum(distances, 0, out=distances), origin)
