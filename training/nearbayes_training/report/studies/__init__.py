"""Seeded experiments. They return figures and draw nothing."""
