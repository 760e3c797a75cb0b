"""Inputs, the two predictors and the model folder. No web framework, no scikit-learn."""
