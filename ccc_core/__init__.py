"""What an event, a thread, a score and a decision are. No Kafka and no torch."""
