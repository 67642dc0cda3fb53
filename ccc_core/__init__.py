"""What an event, a thread, a score and a decision are. No Kafka and no torch."""

from ccc_core.errors import CccError
from ccc_core.formats import reader
from ccc_core.model.scores import Scores
from ccc_core.records import Decision, RoutingRecord, Withdrawal, read_record
from ccc_core.router import Router
from ccc_core.routing.policy import Policy
from ccc_core.routing.policy_file import read_policy
from ccc_core.standing import standing_decisions, supersedes

__all__ = [
    "CccError",
    "Decision",
    "Policy",
    "Router",
    "RoutingRecord",
    "Scores",
    "Withdrawal",
    "read_policy",
    "read_record",
    "reader",
    "standing_decisions",
    "supersedes",
]
