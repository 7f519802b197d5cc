"""The entailment models."""
