"""What every step needs and none owns: errors, translation, files, findings and progress."""
