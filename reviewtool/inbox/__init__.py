"""The inbox: a page that lists every review, and notifications for when one needs the reviewer."""
