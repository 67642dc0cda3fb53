"""A whole installation on loopback, for as long as one command runs."""

from pathlib import Path

SAMPLE_THREADS = Path(__file__).with_name("threads.jsonl")
"""Model-written posts. They show the routes, and measure nothing."""
