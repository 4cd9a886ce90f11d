import pytest


@pytest.fixture(params=["planned", "rows", "tree", "bitmaps", "transposed"])
def form(request, monkeypatch):
    """Makes the searches of a test use one form of table, wherever that can serve."""
    monkeypatch.setenv("BASKETRY_FORM", request.param)
    return request.param
