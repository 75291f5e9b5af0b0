"""The model and the mathematics that fits it. Nothing here knows of files or wording."""
