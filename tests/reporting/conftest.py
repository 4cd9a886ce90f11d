import basketry as bk
import pytest


@pytest.fixture(scope="package")
def shop_report(tmp_path_factory):
    return bk.report(bk.sample(), tmp_path_factory.mktemp("shop") / "shop.html")


@pytest.fixture(scope="package")
def retail_report(shared, tmp_path_factory):
    path = shared / "data/retail/online_retail.parquet"
    baskets = bk.read(
        path,
        basket="InvoiceNo",
        item="StockCode",
        name="Description",
        quantity="Quantity",
        price="UnitPrice",
        customer="CustomerID",
        time="InvoiceDate",
    )
    return bk.report(baskets, tmp_path_factory.mktemp("retail") / "retail.html")
