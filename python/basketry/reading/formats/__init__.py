"""A module for each format that baskets come in."""
