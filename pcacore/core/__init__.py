"""The numerics. Nothing here knows of files, settings or wording."""
