"""One HTML page on what goes together in some baskets."""
