"""How many components to retain."""
