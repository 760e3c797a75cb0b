"""The SMS spam model."""
