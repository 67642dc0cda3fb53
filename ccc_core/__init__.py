"""What an event, a thread, a score and a decision are. No Kafka and no torch."""

from ccc_core.errors import CccError
from ccc_core.formats import reader
from ccc_core.library import Router
from ccc_core.policy import Policy
from ccc_core.records import Decision, Withdrawal, read_record
from ccc_core.scores import Scores
from ccc_core.standing import standing_decisions, supersedes

__all__ = [
    "CccError",
    "Decision",
    "Policy",
    "Router",
    "Scores",
    "Withdrawal",
    "read_record",
    "reader",
    "standing_decisions",
    "supersedes",
]
