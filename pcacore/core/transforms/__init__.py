"""Transforms of each sample, a class each."""
