"""A serving process, from start-up to shut-down."""
