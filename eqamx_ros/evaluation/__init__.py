"""Scoring, reports, baselines, bags and replay."""
