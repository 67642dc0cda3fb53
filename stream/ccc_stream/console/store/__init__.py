"""The console's file. Functions here write inside their caller's transaction."""
