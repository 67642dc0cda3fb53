"""Which model plays which role, and what a change of model would do."""
