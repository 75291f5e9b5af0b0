"""Turns results into sentences, for the report, results.json and the terminal alike."""
