"""Judges a bundle on labelled files."""
