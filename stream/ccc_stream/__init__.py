"""The Faust worker and the `ccc` command."""
