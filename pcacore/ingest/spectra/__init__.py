"""Spectra: telling an axis from other names, and reading a file for each sample."""
