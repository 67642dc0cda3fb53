"""A policy's named rules: conditions in CEL that send a post to review, or exempt it."""
