"""Predictions as tables, transcripts and pages."""
