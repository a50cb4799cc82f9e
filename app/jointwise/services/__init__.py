"""Use cases, one to a function. Each owns its transaction."""
