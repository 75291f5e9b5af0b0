"""The eigen-analysis of a prepared table, or the judging of new samples, and everything found on the way."""
