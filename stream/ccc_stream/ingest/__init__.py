"""`ccc ingest`: signed webhooks in, events on the input topic out."""
