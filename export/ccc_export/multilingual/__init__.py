"""The bundle for other languages: a pruned multilingual encoder under a ladder."""
