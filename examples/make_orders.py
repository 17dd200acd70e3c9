"""Writes the bundled example: 18 months of a made-up shop's orders, saved as its back office would.

Run as `python examples/make_orders.py`. The seed is fixed, so the file is always the same.

Effects that are in the data:
- Orders grow by about 3% a month, and the app's share of them rises.
- Marketplace orders are refunded about three times as often as the others.
- Larger discounts go with more items per order.
- Furniture orders are the largest, and a campaign doubles their share in the last month.

Effects that are not: region and membership change neither an order's size nor its chance of a refund.
"""

import csv
import random
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

TARGET = Path(__file__).parent.parent / "bot" / "example" / "orders.csv"
FIRST, LAST = date(2025, 6, 1), date(2026, 11, 30)
REGIONS = {"Tokyo": 38, "Osaka": 26, "Nagoya": 14, "Fukuoka": 12, "Sapporo": 10}
CATEGORIES = {"Kitchen": 30, "Bedding": 22, "Lighting": 18, "Stationery": 18, "Furniture": 12}
PRICES = {"Kitchen": 3800, "Bedding": 6200, "Lighting": 7400, "Stationery": 1500, "Furniture": 16000}
HEADER = ["Order ID", "Order date", "Region", "Channel", "Category", "Member", "Quantity", "Discount"]


def pick(rng: random.Random, weights: dict[str, int]) -> str:
    return rng.choices(list(weights), list(weights.values()))[0]


def order_days(rng: random.Random) -> Iterator[date]:
    for offset in range((LAST - FIRST).days + 1):
        day = FIRST + timedelta(offset)
        expected = 3.9 * 1.03 ** (offset / 30.4) * (1.25 if day.weekday() >= 5 else 1)
        yield from (day for _ in range(20) if rng.random() < expected / 20)


def order(rng: random.Random, number: int, day: date) -> tuple[list[object], int]:
    """The row's cells before the revenue, and the revenue."""
    campaign = {"Furniture": 28} if day >= LAST.replace(day=1) else {}
    category = pick(rng, CATEGORIES | campaign)
    channel = pick(rng, {"Web": 50, "App": 15 + (day - FIRST).days // 20, "Marketplace": 22})
    discount = rng.choices([0, 5, 10, 20], [50, 20, 20, 10])[0]
    quantity = 1 + sum(rng.random() < 0.12 + discount / 100 for _ in range(4))
    price = round(PRICES[category] * rng.lognormvariate(0, 0.25), -1)
    refunded = rng.random() < (0.13 if channel == "Marketplace" else 0.045)
    region = pick(rng, REGIONS) if rng.random() > 0.005 else ""
    member = "Yes" if rng.random() < 0.4 else "No"
    cells = [f"A{number:05}", day, region, channel, category, member, quantity, f"{discount}%"]
    return [*cells, "Yes" if refunded else "No"], round(price * quantity * (1 - discount / 100))


def write(target: Path) -> None:
    rng = random.Random(18)
    orders = [order(rng, number, day) for number, day in enumerate(order_days(rng), 1)]
    with target.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([f"Order export (synthetic data), {FIRST} to {LAST}"])
        writer.writerow([])
        writer.writerow([*HEADER, "Refunded", "Revenue"])
        writer.writerows([*cells, f"¥{revenue:,}"] for cells, revenue in orders)
        writer.writerow(["Total", *[""] * len(HEADER), f"¥{sum(revenue for _, revenue in orders):,}"])


if __name__ == "__main__":
    write(TARGET)
