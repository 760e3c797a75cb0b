"""The breast cytology model."""
