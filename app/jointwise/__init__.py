"""Checked, recorded joint-quality predictions."""
