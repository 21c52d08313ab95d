"""The reviewer's operations: commenting, making requests, answering quizzes and deciding."""
