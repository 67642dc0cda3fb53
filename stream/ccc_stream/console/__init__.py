"""The review console: the reference consumer of the routing topics."""
