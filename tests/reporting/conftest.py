import basketry as bk
import pytest


@pytest.fixture(scope="package")
def shop_report(tmp_path_factory):
    return bk.report(bk.sample(), tmp_path_factory.mktemp("shop") / "shop.html")


@pytest.fixture(scope="package")
def retail_report(shared, tmp_path_factory):
    path = shared / "data/retail/online_retail.parquet"
    with pytest.warns(bk.BasketryWarning, match="letter case"):
        baskets = bk.read(path, basket="InvoiceNo", item="Description", quantity="Quantity")
    return bk.report(baskets, tmp_path_factory.mktemp("retail") / "retail.html")
