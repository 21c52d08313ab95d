"""Sizes past which input is refused or left unloaded. docs/limits.md lists them."""

PAYLOAD_BYTES = 2_000_000
NESTING = 20
QUESTIONS_PER_QUIZ = 100
ITEMS_PER_SUBMISSION = 1_000
PROSE_CHARS = 50_000
PROMPT_CHARS = 20_000
ID_CHARS = 64
PATH_CHARS = 4_096
LINE_NUMBER = 100_000_000
RUBRIC_POINTS = 20
TYPED_CHARS = 200
SPELLINGS = 20
TARGETS = 10
SEE = 5
CHAPTERS = 50
NOTES = 200
LISTED_PROBLEMS = 1_000

FILE_BYTES = 5_000_000
IMAGE_BYTES = 20_000_000
PATCH_BYTES = 100_000_000
SHOWN_LINE_CHARS = 5_000
KEPT_FILES = 20_000  # read for one checkpoint, as are the bytes
KEPT_BYTES = 100_000_000

# In a larger change, `quiz` looks for leads only in the files that it cites.
QUIZ_LEAD_FILES = 100
QUIZ_LEAD_LINES = 3_000
QUIZ_CITED_LINES = 1_000  # changed lines in the cited files that it then searches

# Past these, Markdown is shown as source.
DOCUMENT_LINES = 20_000
DOCUMENT_CHARS = 2_000_000
BLOCK_CHARS = 20_000
