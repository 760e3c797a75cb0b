"""Training the SMS model."""
