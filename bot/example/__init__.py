"""The bundled example: a shop's orders, made up by examples/make_orders.py."""

from pathlib import Path

FILE: Path = Path(__file__).with_name("orders.csv")
QUESTION: str = (
    "How is revenue developing, what drove last month's change, and do refund rates differ by channel?"
)
