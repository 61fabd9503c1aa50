"""Datasets and question files."""
