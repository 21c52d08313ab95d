"""The user's one server: its front process, its workers, and the client that commands use."""
