"""What any layer may use: errors, limits, settings, text and folders."""
