"""What the human reviewer can do: comment, make requests, answer quizzes and give verdicts."""
