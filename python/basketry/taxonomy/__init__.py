"""Patterns over items and their categories."""
