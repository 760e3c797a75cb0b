"""The model report: one HTML page on why the models are built as they are."""
