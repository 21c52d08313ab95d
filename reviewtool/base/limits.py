"""Size limits. `make goldens` copies each, with its comment, into docs/commands.md."""

# Input past these limits is refused, and nothing is stored.
PAYLOAD_BYTES = 2_000_000  # bytes in a payload, which is the JSON that an agent submits
NESTING = 20  # levels of nesting in a payload
QUESTIONS_PER_QUIZ = 100  # questions in a quiz, after any merge
ITEMS_PER_SUBMISSION = 1_000  # comments or suggestions in one payload
PROSE_CHARS = 50_000  # characters in a comment, reply, answer, question, option, quote or edit
ID_CHARS = 64  # characters in an id
PATH_CHARS = 4_096  # characters in a path or URL
LINE_NUMBER = 100_000_000  # as the highest line or column number
RUBRIC_POINTS = 20  # points in a question's grading rubric
TYPED_CHARS = 200  # characters in a `predict` question's answer, or in one of a comment's `choices`
SPELLINGS = 20  # accepted spellings of a `predict` question's answer
TARGETS = 10  # places that a `locate` question accepts as right
SEE = 5  # related places in one `see` list
CHOICES = 5  # replies that a comment offers in `choices`
CHAPTERS = 50  # chapters in a tour
NOTES = 200  # notes in one chapter of a tour
ASKED = 50  # entries in each of a tour's `asked` and `unasked` lists
PICTURES = 20  # pictures in one payload
PICTURE_BYTES = 10_000_000  # bytes in one picture in a payload
PATCH_BYTES = 100_000_000  # bytes in a patch given to `--patch`

# A file past these limits is listed, but not loaded.
FILE_BYTES = 5_000_000  # bytes in a text file
IMAGE_BYTES = 20_000_000  # bytes in an image

# A document past these limits is shown as source.
DOCUMENT_LINES = 20_000  # lines in a document
DOCUMENT_CHARS = 2_000_000  # characters in a document
BLOCK_CHARS = 20_000  # characters in one paragraph or other block of a document

# Past these limits a checkpoint stores only a file's id, so a round shows that file's whole change.
KEPT_FILES = 20_000  # files copied for one checkpoint
KEPT_BYTES = 100_000_000  # bytes copied for one checkpoint

# Past these limits, `quiz` searches less of the change for leads.
QUIZ_LEAD_FILES = 100  # changed files; past that, only files that a quiz cites are searched
QUIZ_LEAD_LINES = 3_000  # changed lines; past that, only files that a quiz cites are searched
QUIZ_CITED_LINES = 1_000  # changed lines in the files that a quiz cites; the largest are left out

# Past these limits, something is left out and the review goes on.
SHOWN_LINE_CHARS = 5_000  # characters shown of a line; a tap or `diff --json` gives the rest
PROMPT_CHARS = 20_000  # characters in a prompt file; a longer one is skipped
LISTED_PROBLEMS = 1_000  # problems listed when a payload is refused
TASK_MESSAGES = 200  # messages from the user in one review; the first and the newest are kept
TASK_CHARS = 20_000  # characters in one message from the user; its middle is left out
RUNS = 200  # recorded command runs kept for one worktree; the oldest is deleted
RUN_OUTPUT_CHARS = 32_000  # characters of a recorded command's output; its middle is left out
RUN_FAILURES = 50  # failed tests named for one run; the rest are only counted
RUN_COVERAGE_RANGES = 10_000  # files and line ranges of coverage; then only changed files are kept
