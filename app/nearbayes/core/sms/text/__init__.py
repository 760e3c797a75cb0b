"""What a text holds: its words, links and phone numbers. `reader.Reader` is the way in.

Every model folder is read by this code, so a fix here mends them all. tests/test_reader.py pins
what it yields, because a change that is not a fix would alter a released model's answers.
"""
