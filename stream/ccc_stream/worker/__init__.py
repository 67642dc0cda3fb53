"""The Faust worker. `agents` is the place to start reading."""
