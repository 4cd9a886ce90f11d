"""Saves result tables, and reads them back as they were."""
