"""Labelled posts: what they hold, how they are read, and how they are split."""
