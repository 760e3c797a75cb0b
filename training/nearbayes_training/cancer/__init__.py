"""Training the cytology model."""
