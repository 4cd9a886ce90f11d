"""Reads what a table says beside its items: who, when, how much, names and categories."""
