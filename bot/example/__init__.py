"""The bundled example: a shop's orders, made up by examples/make_orders.py."""

from pathlib import Path

FILE: Path = Path(__file__).with_name("orders.csv")
QUESTION: str = (
    "Show revenue by month. What drove last month's change, do refund rates differ by channel, "
    "and do members spend more?"
)
