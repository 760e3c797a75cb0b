"""Carrying requests and replies: connections, keys, prefixes and limits."""
