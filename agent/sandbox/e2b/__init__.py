"""Runs code on E2B's machines. The only package that imports E2B's SDK."""

from agent.sandbox.e2b.sandbox import E2BSandbox

__all__ = ["E2BSandbox"]
