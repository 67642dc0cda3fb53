"""Fits the weights of `heat`, and measures them."""
