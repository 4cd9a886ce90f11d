"""Lists of items to a one-hot table and back, as a scikit-learn transformer."""

from collections.abc import Collection, Iterable
from itertools import chain, compress
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted


class TransactionEncoder(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns lists of items into a table of booleans with a column per item.

    Attributes:
        columns_: The items that `fit` saw, sorted.
        columns_mapping_: The position of each in `columns_`.

    Examples:
        >>> encoder = TransactionEncoder()
        >>> encoder.fit_transform([["tea", "jam"], ["tea"]]).tolist(), encoder.columns_
        ([[True, True], [False, True]], ['jam', 'tea'])
    """

    def fit(self, X: Iterable[Iterable[Any]]) -> Self:
        """Learn the items."""
        self.columns_ = sorted(set(chain.from_iterable(X)))
        self.columns_mapping_ = {item: at for at, item in enumerate(self.columns_)}
        return self

    def transform(self, X: Iterable[Iterable[Any]], sparse: bool = False) -> Any:
        """A NumPy array, or a SciPy CSR matrix if `sparse`. An unknown item is a `KeyError`."""
        return self._table(_collections(X), sparse)

    def fit_transform(self, X: Iterable[Iterable[Any]], sparse: bool = False) -> Any:
        """Learn the items, and encode the same baskets."""
        baskets = _collections(X)
        # With `set_output`, `transform` would give a frame that lacks the index of `X`.
        self.fit(baskets)
        return self._table(baskets, sparse)

    def _table(self, baskets: list[Collection[Any]], sparse: bool) -> Any:
        sizes = np.fromiter(map(len, baskets), np.intp, len(baskets))
        rows = np.repeat(np.arange(len(baskets)), sizes)
        items = chain.from_iterable(baskets)
        columns = np.fromiter(map(self.columns_mapping_.__getitem__, items), np.intp, len(rows))
        shape = len(baskets), len(self.columns_)
        if sparse:
            return csr_matrix((np.ones(len(rows), bool), (rows, columns)), shape)
        table = np.zeros(shape, bool)
        table[rows, columns] = True
        return table

    def inverse_transform(self, array: Any) -> list[list[Any]]:
        """The lists of items that a one-hot table stands for."""
        table = array.toarray() if hasattr(array, "toarray") else np.asarray(array)
        return [list(compress(self.columns_, row.tolist())) for row in table]

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """The column names that `set_output(transform="pandas")` uses."""
        check_is_fitted(self, "columns_")
        return np.fromiter(self.columns_, object)


def _collections(baskets: Iterable[Iterable[Any]]) -> list[Collection[Any]]:
    """Baskets that have a length, and can be read twice."""
    return [basket if isinstance(basket, Collection) else list(basket) for basket in baskets]
