"""Synthetic processes: formulas of our own, with noise. They show the product, and must never design a joint."""

from jointwise.examples.clinching import CLINCHING
from jointwise.examples.riveting import RIVETING

EXAMPLES = (CLINCHING, RIVETING)
