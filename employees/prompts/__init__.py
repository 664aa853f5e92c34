"""The standing part of an employee's prompt, assembled from Markdown files."""
