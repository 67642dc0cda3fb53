"""A second opinion from Perspective, or from any service that speaks its protocol."""

from ccc_core.perspective.client import GOOGLE_URL, Client
from ccc_core.perspective.service import Perspective, Question

__all__ = ["GOOGLE_URL", "Client", "Perspective", "Question"]
