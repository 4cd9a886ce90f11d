"""Turns files, tables, lists and matrices into coded baskets."""
