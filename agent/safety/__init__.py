"""The gate before execution. It reads the syntax tree; the sandbox remains the security boundary."""

from agent.safety.gate import check_code

__all__ = ["check_code"]
