"""Holds the folder `bundle`, which ccc-router finds by this package's name."""
