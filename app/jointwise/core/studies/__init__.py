"""Design studies on a model."""
