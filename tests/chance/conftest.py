import basketry as bk
import pytest


@pytest.fixture(scope="session")
def invoices(shared):
    """Reads Online Retail by stock code, with more options."""
    path = shared / "data/retail/online_retail.parquet"
    return lambda **options: bk.read(path, basket="InvoiceNo", item="StockCode", **options)
