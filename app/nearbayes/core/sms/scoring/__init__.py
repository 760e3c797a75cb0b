"""What a reading is worth to the tuned model. `bayes.BayesScorer` is the way in.

An unknown term weighs nothing, and an absent array shifts nothing. So a new signal can be a new
term or a new array, and a folder that lacks it answers as before. How existing terms are hashed
must never change.
"""
