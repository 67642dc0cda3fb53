"""The words of a post: its sentences, their disguises and language, and the watchlist."""
