"""Where the table stands among the cells, and which way it lies."""
