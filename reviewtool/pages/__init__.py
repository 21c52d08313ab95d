"""Shows the web pages in a change: previews of HTML files, and a proxy to a dev server."""
