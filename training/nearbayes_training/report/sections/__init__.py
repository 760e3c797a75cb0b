"""Each section runs a study and yields its plots, tables and sentences as HTML."""
