"""The Python client: a method for each route, answering with the contract's types."""

from jointwise.client.adaptation import AdaptationCalls
from jointwise.client.administration import AdministrationCalls
from jointwise.client.archive import ArchiveCalls
from jointwise.client.errors import (
    Conflict,
    InvalidInput,
    JobFailed,
    JointwiseError,
    NotAllowed,
    NotFound,
    ServiceFault,
    StillRunning,
    Unavailable,
    Unreachable,
)
from jointwise.client.models import ModelCalls
from jointwise.client.predictions import PredictionCalls
from jointwise.client.processes import ProcessCalls
from jointwise.client.studies import StudyCalls

__all__ = [
    "Client",
    "Conflict",
    "InvalidInput",
    "JobFailed",
    "JointwiseError",
    "NotAllowed",
    "NotFound",
    "ServiceFault",
    "StillRunning",
    "Unavailable",
    "Unreachable",
]


class Client(PredictionCalls, ProcessCalls, ModelCalls, AdaptationCalls, StudyCalls, ArchiveCalls, AdministrationCalls):
    """A connection to a Jointwise service. Keep one and share it, between threads too.

        with Client("http://127.0.0.1:8000", key) as client:
            reply = client.predict("clinching", {"material": "steel", "die_depth": 1.4})

    `timeout` is the seconds that one attempt may wait for the service. `retries` is how often a read or a prediction
    is repeated when the service is away or busy. Proxy variables are ignored: for a proxy or a private certificate
    authority, pass an `httpx.HTTPTransport` as `transport`.
    """
