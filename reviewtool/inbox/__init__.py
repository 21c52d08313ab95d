"""The list of every review, and the notifications that say when one needs the reviewer."""
