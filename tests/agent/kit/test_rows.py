import numpy as np
import pandas as pd
import pytest

from agent import kit


@pytest.fixture
def orders():
    frame = pd.DataFrame(
        {
            "shop": ["a", "a", "b", "b"] * 5,
            "item": ["x", "y"] * 10,
            "amount": [*range(1, 19), np.nan, np.nan],
        }
    )
    kit.session.begin({"orders": frame}, "en")
    return frame


@pytest.fixture
def receipts(collect):
    return lambda: [
        (use.table, use.read, use.used, {part.reason: part.rows for part in use.left_out})
        for use in collect().row_use
    ]


def test_every_row_is_accounted_for_once(orders, receipts):
    kept = kit.keep(orders, orders["shop"] == "b", "another shop")
    kit.summarize(kept[kept["item"] == "x"], "amount")
    left_out = {"another shop": 10, "filtered by the code": 5, "amount is blank": 1}
    assert receipts() == [("orders", 20, 4, left_out)]


@pytest.mark.parametrize(
    "narrow",
    [
        lambda df: df[df["amount"] > 12],
        lambda df: df.query("amount > 12")[["amount"]],
        lambda df: df[df["amount"] > 12].reset_index(drop=True),
        lambda df: df[df["amount"] > 12].set_index("shop"),
        lambda df: df.nlargest(6, "amount").assign(amount=lambda rows: rows["amount"] * 2),
        lambda df: df.head(6),
    ],
)
def test_plain_pandas_filters_are_counted(narrow, orders, receipts):
    kit.summarize(narrow(orders), "amount")
    assert receipts() == [("orders", 20, 6, {"filtered by the code": 14})]


@pytest.mark.parametrize(
    "reshape",
    [
        lambda df: df.groupby(["shop", "item"], as_index=False)["amount"].sum(),
        lambda df: df.groupby(["shop", "item"]).size().reset_index(name="amount"),
        lambda df: df.groupby("shop")[["amount"]].mean(),
        lambda df: pd.concat([df.head(3), df.head(3)]),
        lambda df: df.head(4).merge(pd.DataFrame({"shop": ["a", "a"], "tag": [1, 2]})),
        lambda df: pd.DataFrame({"amount": range(100, 120)}),
    ],
)
def test_no_claim_is_made_about_rows_that_cannot_be_traced(reshape, orders, receipts):
    kit.summarize(reshape(orders), "amount")
    assert receipts() == []


def test_a_recorded_figure_claims_no_rows(orders, receipts):
    kit.record("mean", kit.keep(orders, orders["shop"].notna(), "no shop")["amount"].head().mean())
    assert receipts() == []


def test_a_filter_followed_by_free_code_says_that_more_may_be_missing(orders, collect):
    kit.keep(orders, (orders["amount"] > 3).astype("boolean").mask(orders["amount"].isna()), "small")
    [use] = collect().row_use
    assert use.used == 15
    assert "may have used fewer" in use.notes[0]


def test_similar_tables_are_told_apart(orders, receipts):
    later = orders.assign(amount=range(50, 70))
    kit.session.begin({"may": orders, "june": later}, "en")
    kit.summarize(later, "amount")
    assert receipts() == [("june", 20, 20, {})]


@pytest.mark.parametrize(("how", "rows", "used"), [("left", 5, 4), ("inner", 3, 2)])
def test_a_join_counts_unmatched_and_repeated_keys(how, rows, used, collect, values, receipts):
    sales = pd.DataFrame({"id": ["1", "2", "3", None], "amount": [1, 2, 4, 8]})
    people = pd.DataFrame({"id": ["1", "2", "2", None, "9"], "amount": range(5)})
    kit.session.begin({"sales": sales, "people": people}, "en")
    joined = kit.join(sales, people, on="id", how=how)
    kit.summarize(joined, "amount")
    assert (len(joined), list(joined.columns)) == (rows, ["id", "amount", "amount_right"])
    assert values()["Rows with no match in people"] == 2  # a blank key matches nothing, not another blank
    assert values()["Rows with several matches in people"] == 1
    assert receipts() == [
        ("sales", 4, used, {"no match in people": 2} if how == "inner" else {}),
        ("people", 5, 3, {"no match in the join": 2}),
    ]
    assert "more than once" in collect().row_use[0].notes[-1]


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda df: kit.keep(df, df["amount"], "why"), "True or False"),
        (lambda df: kit.keep(df, df.head()["amount"] > 1, "why"), "another frame"),
        (lambda df: kit.join(df, df), "Name the key"),
        (lambda df: kit.join(df, df, left_on="shop", right_on="amount"), "differ in type"),
        (lambda df: kit.record(3, "total"), "name first"),
        (lambda df: kit.record("groups", df.groupby("shop")), "cannot record"),
        (lambda df: kit.by_group(df, "shop", "Amount"), "nearest are .'amount'"),
        (lambda df: kit.by_group(df, df["shop"]), "column's name"),
        (lambda df: kit.summarize(df, "shop"), "not numbers"),
        (lambda df: kit.summarize(df, "amount", how="avg"), "one of"),
        (lambda df: kit.trend(df, "amount"), "pd.to_datetime"),
        (lambda df: kit.compare_groups(df, "amount", "shop", ["a", "c"]), r"It has \['a', 'b'\]"),
        (lambda df: kit.compare_rates(df, "item", "shop"), "success="),
        (lambda df: kit.regress(df.assign(twin=df["shop"]), "amount", ["shop", "twin"]), "Drop one"),
    ],
)
def test_misuse_says_how_to_fix_the_call(call, advice, orders):
    with pytest.raises(ValueError, match=advice):
        call(orders)
