"""Durable delivery of jobs to workers, on DBOS."""
