"""What joins, times, chooses and averages the samples of a study."""
