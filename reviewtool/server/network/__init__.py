"""How browsers reach the server: addresses, sockets and encryption."""
