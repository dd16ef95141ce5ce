"""Results and reports as text, Markdown and HTML."""
