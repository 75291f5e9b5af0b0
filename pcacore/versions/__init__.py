"""Published versions: how they are stored, opened and compared."""
