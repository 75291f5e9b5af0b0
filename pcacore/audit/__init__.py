"""Published versions: how they are stored, checked, compared and signed."""
