"""Plain Kafka clients and our topics. No Faust."""
