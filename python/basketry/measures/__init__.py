"""Measures, significance, redundancy, diversity and comparison."""
