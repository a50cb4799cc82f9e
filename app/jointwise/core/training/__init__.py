"""From runs to a checked model."""
