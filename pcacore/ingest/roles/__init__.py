"""What each column and each row is for."""
