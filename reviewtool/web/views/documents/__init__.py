"""A Markdown file's body as it reads. Its blocks are picked and addressed as rows are."""
