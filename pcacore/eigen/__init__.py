"""The eigen-analysis of a prepared table, or the monitoring of new samples, and everything found on the way."""
