"""A small network that reads the token states of a frozen int8 encoder, layer by layer."""
