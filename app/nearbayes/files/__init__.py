"""Users' tables in, scored tables out."""
