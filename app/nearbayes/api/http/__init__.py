"""Carrying requests and replies: keys, prefixes and limits."""
