"""Synthetic processes: formulas of our own, with noise. They show the product, and must never design a joint."""

from jointwise.examples.clinching import CLINCHING
from jointwise.examples.forming import SQUARE_CUP, U_CHANNEL
from jointwise.examples.riveting import RIVETING
from jointwise.examples.welding import WELDING

EXAMPLES = (CLINCHING, RIVETING, WELDING, U_CHANNEL, SQUARE_CUP)
