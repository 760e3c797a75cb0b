"""Finding the table in a file: its format, its header and its columns."""
