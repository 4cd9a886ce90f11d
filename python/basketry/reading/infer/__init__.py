"""Finds how a table holds its baskets, or the calls that would say."""
