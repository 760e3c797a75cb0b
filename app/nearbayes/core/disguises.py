"""Undoing the tricks that hide words from a filter but not from a reader."""


def undisguise(text: str) -> str:
    return text
