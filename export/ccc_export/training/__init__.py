"""BERTr in torch: the network, its recipes, training and distillation."""
