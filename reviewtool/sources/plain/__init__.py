"""Files and folders that are reviewed whole, with or without git."""
