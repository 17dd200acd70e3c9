"""What the analyst says about its own reading of a request: its guesses and its limits."""

from agent.builtin.labels import Labels
from agent.builtin.reading.periods import Period, extent, last_complete
from agent.builtin.reading.request import Request
from agent.builtin.recipe import Kind, Recipe
from agent.builtin.view import View
from agent.models import Phrase

ABILITIES = Phrase(
    en="Without a language model I can give totals, averages, counts and rates; rankings, comparisons, "
    "trends, relations and distributions; filter by a value, a limit or a period; and list the rows.",
    ja="言語モデルなしでできるのは、合計・平均・件数・割合、ランキング、比較、推移、相関、分布の分析と、"
    "値・範囲・期間での絞り込み、該当行の書き出しです。",
)
NOTHING_TO_COMPARE = Phrase(
    en="I could not tell which groups or periods to compare.",
    ja="どのグループや期間を比べるのか読み取れませんでした。",
)
NO_TASKS_LEFT = Phrase(en="That leaves no tasks.", ja="タスクがなくなりました。")
NOTHING_NEW = Phrase(
    en="I have no other analysis to suggest for this table.",
    ja="この表について、ほかに提案できる分析はありません。",
)
GLOSSARY_UNUSED = Phrase(
    en="The channel's definitions are not applied: that takes a language model.",
    ja="チャンネルの用語定義は適用していません（言語モデルが必要です）。",
)
FILTERS_LOST = Phrase(
    en="I cannot carry over the earlier filters. Please start a new thread with the whole question.",
    ja="前回の絞り込み条件を引き継げません。新しいスレッドで、条件を含めて質問してください。",
)
NOT_OUR_PLAN = Phrase(
    en="A language model wrote this task, and none is configured now. Ask again for a new plan.",
    ja="このタスクは言語モデルが作成したものですが、現在は設定されていません。もう一度質問してください。",
)
COLUMNS_GONE = Phrase(
    en="The table no longer has the columns that this needs.", ja="必要な列が表に見つからなくなりました。"
)
FRESH_START = Phrase(
    en="This is a new analysis, so the filters of the last answer do not apply.",
    ja="新しい分析のため、前回の絞り込み条件は引き継ぎません。",
)
ONE_AT_A_TIME = Phrase(en="Please ask for one thing at a time.", ja="質問は1つずつお願いします。")
TOO_MANY = Phrase(
    en="The request needs more tasks than fit in one plan; the last ones are left out.",
    ja="1つの計画に収まらないため、後半のタスクを省きました。",
)


def _quoted(words: list[str]) -> Phrase:
    shown = [word[:60] for word in dict.fromkeys(words)][:8]
    return Phrase(en=", ".join(f"“{w}”" for w in shown), ja="".join(f"「{w}」" for w in shown))


def on_words(words: list[str]) -> list[Phrase]:
    said = _quoted(words)
    remark = Phrase(
        en=f"I could not follow {said.en}, so the analysis does not take that into account.",
        ja=f"{said.ja}は解釈できなかったため、分析に反映していません。",
    )
    return [remark] if words else []


def cannot_do(words: list[str]) -> Phrase:
    said = _quoted(words)
    return Phrase(
        en=f"The built-in rules cannot handle {said.en}.",
        ja=f"{said.ja}には組み込みのルールでは対応できません。",
    )


def cannot_follow(words: list[str]) -> Phrase:
    said = _quoted(words)
    return Phrase(en=f"I could not follow {said.en}.", ja=f"{said.ja}を解釈できませんでした。")


def no_such_column(words: list[str]) -> Phrase:
    said = _quoted(words)
    return Phrase(
        en=f"I found no column or value for {said.en}.", ja=f"{said.ja}に当たる列や値が見つかりません。"
    )


def lacking(kind: Kind | None) -> Phrase:
    if kind in ("trend", "timeline", "season", "change"):
        return Phrase(
            en="That needs dates that cover the periods in question, and the table has none.",
            ja="その分析には対象の期間を含む日付の列が必要ですが、この表にはありません。",
        )
    return Phrase(
        en="I could not tell which columns to use for that.", ja="どの列を使えばよいか判断できませんでした。"
    )


def default_measure(column: str) -> Phrase:
    return Phrase(
        en=f"The question names no measure, so I took {column}. Name another column to change that.",
        ja=f"指標の指定がないため、{column}を使います。別の列名を指定すると変更できます。",
    )


def on_guesses(request: Request) -> list[Phrase]:
    en, ja = Labels(request.view, "en"), Labels(request.view, "ja")
    end = request.view.time and extent(request.view.time).last
    return [
        Phrase(
            en=f"In data that ends on {end}, “{token.text}” is {en.period(*token.period.as_text())}.",
            ja=f"{end}までのデータでは、「{token.text}」は{ja.period(*token.period.as_text())}です。",
        )
        if token.period
        else Phrase(
            en=f"“{token.text}” is read as the column {token.column}.",
            ja=f"「{token.text}」は列「{token.column}」として扱います。",
        )
        for token in request.guesses
    ]


def on_periods(view: View, recipes: list[Recipe]) -> list[Phrase]:
    """A total over a period that the data covers only in part is not comparable with a whole one."""
    en, ja = Labels(view, "en"), Labels(view, "ja")
    spans = [(recipe.date, span) for recipe in recipes if recipe.date for span in recipe.periods]
    for one in (one for recipe in recipes for one in recipe.filters):
        if one.test == "during" and not one.negated:
            spans.append((one.column, (str(one.values[0]), str(one.values[-1]))))
    return [
        Phrase(
            en=f"The data ({data.first} to {data.last}) does not cover all of {en.period(*span)}.",
            ja=f"データは{data.first}〜{data.last}で、{ja.period(*span)}の全体は含まれていません。",
        )
        for date, span in dict.fromkeys(spans)
        if not _covers(data := extent(view[date]), Period.from_text(*span))
    ]


def _covers(data: Period, period: Period) -> bool:
    last = max(data.last, last_complete(data, "month").last)
    return (data.first - period.first).days <= 2 and period.last <= last


def on_tables(view: View, recipes: list[Recipe], names: list[str]) -> list[Phrase]:
    base = view.table.name
    joins = view.joins_for([name for recipe in recipes for name in recipe.columns()])
    remarks = [
        Phrase(
            en=f"{join.table} is joined to {base} on {join.left}.",
            ja=f"{base}に{join.table}を{join.left}で結合します。",
        )
        for join in joins
    ]
    if unused := [name for name in names if name not in (base, *(join.table for join in joins))]:
        said = _quoted(unused)
        remarks.append(
            Phrase(en=f"This uses {base}, and not {said.en}.", ja=f"{base}を使い、{said.ja}は使いません。")
        )
    return remarks
