"""Fits that outliers cannot pull."""
