"""This package only holds a name that stored `pipeline.joblib` files import."""
