"""Diagnosis, candidates, evidence, ranking, selector writing and verification. No I/O."""
