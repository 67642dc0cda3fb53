"""What we publish."""

from ccc_core.records.dead_letters import DeadLetter
from ccc_core.records.decisions import Decision, RoutingRecord, Withdrawal, read_record

__all__ = ["DeadLetter", "Decision", "RoutingRecord", "Withdrawal", "read_record"]
