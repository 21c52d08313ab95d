"""What `serve`, `take`, `demo`, `inbox` and `stop` share: their options, and calling the server."""
