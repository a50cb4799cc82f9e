"""Changing a model to fit new runs, without harming what it already serves."""
