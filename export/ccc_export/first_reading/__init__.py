"""Teaches a finished bundle a cheap first reading, which spares its encoder most sentences."""
