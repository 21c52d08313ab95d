"""Comments, suggestions, questions and threads. No I/O."""
