"""A user's own verdicts, which overrule the SMS model's. `matching.Matcher` is the way in.

In doubt, a ham row does not cover: a forger must not be able to borrow it.
"""
