"""The models of all that is submitted or stored: comments, suggestions, quizzes, tours. No I/O."""
