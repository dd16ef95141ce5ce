"""Memory over a stream of questions: records that are anchored to a graph of the orchestrator's actions."""
