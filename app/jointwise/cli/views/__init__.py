"""Replies as tables and sentences. The contract is imported for its types alone, so that `--help` stays quick."""
