"""The board's pages: its columns, the task pane, and the forms and buttons on them."""
