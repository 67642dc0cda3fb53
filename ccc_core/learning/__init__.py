"""What a forum's past decisions show about a model, and what a model can learn from them."""
