"""The HTTP server for all reviews: its main process, workers, and the client that commands use."""
