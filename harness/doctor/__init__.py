"""Endpoint diagnostics, made with a few calls through the client that evaluations use."""

from claimcut.doctor.diagnosis import Diagnosis, diagnose_model
from claimcut.doctor.probes import Finding

__all__ = ["Diagnosis", "Finding", "diagnose_model"]
