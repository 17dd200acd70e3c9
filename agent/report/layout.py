"""The report's sections, in the order in which a manager wants them."""

from collections.abc import Iterator, Sequence
from urllib.parse import quote, urlsplit

from agent.figures.evidence import Evidence
from agent.figures.facts import Origin
from agent.models import Analysis, Language, Phrase, Source, Table, Usage
from agent.report.describe import describe_check, describe_usage
from agent.report.document import Block, Bullets, Grid, Heading, Link, Links, Paragraph
from agent.report.story import Story, Trace
from agent.report.task_section import FileNames, TaskSection

_HEADINGS = {
    "answer": Phrase(en="Answer", ja="回答"),
    "changes": Phrase(en="What changed since last time", ja="前回からの変化"),
    "data": Phrase(en="The data", ja="使用したデータ"),
    "results": Phrase(en="Results", ja="分析結果"),
    "conclusions": Phrase(en="Conclusions", ja="結論"),
    "limits": Phrase(en="Limits", ja="この分析の限界"),
    "next_actions": Phrase(en="Next actions", ja="次のアクション"),
    "sources": Phrase(en="Web sources", ja="ウェブの出典"),
    "figures": Phrase(en="Where each figure came from", ja="数値の出どころ"),
}
_ORIGINS: dict[Origin, Phrase] = {
    "printed": Phrase(en="printed output", ja="コードの出力"),
    "profile": Phrase(en="The data as read", ja="読み込んだデータ"),
    "question": Phrase(en="Your own words, not computed", ja="依頼文（計算値ではありません）"),
    "earlier": Phrase(en="An earlier answer in the thread", ja="スレッド内の以前の回答"),
}
_TRACE_COLUMNS = (
    Phrase(en="Figure", ja="数値"),
    Phrase(en="Source", ja="出どころ"),
    Phrase(en="Recorded as", ja="記録名"),
)
_WHAT_IT_PROVES = Phrase(
    en="The check shows where each figure came from, not that the code asked the right question.",
    ja="この照合で分かるのは数値の出どころです。コードが問いに合った計算をしているかまでは保証しません。",
)
_UNVERIFIED = Phrase(en="Not verified; do not quote:", ja="未確認（引用しないでください）：")
_WARNING = Phrase(en="Take care:", ja="注意：")
_ASSUMED = Phrase(en="The plan assumed:", ja="計画の前提：")
_MAX_TITLE = 120


def title(analysis: Analysis) -> str:
    question = " ".join(analysis.brief.question.split())
    if len(question) > _MAX_TITLE:
        return question[:_MAX_TITLE].rstrip("0123456789.,") + "…"
    return question or Phrase(en="Analysis", ja="分析レポート").say(analysis.brief.language)


def lay_out(
    analysis: Analysis, story: Story, files: FileNames, usage: Usage, changes: Sequence[str]
) -> list[Block]:
    language, evidence = analysis.brief.language, Evidence(analysis)
    links = [link for source in analysis.sources if (link := _source(source))]
    sections: dict[str, list[Block]] = {
        "answer": list(_answer(analysis, story)),
        "changes": _bullets(changes),
        "data": list(_data(analysis)),
        "results": [
            block
            for result in analysis.results
            for block in TaskSection(result, evidence, files, language).blocks(
                story.results.get(result.number, "")
            )
        ],
        "conclusions": _bullets(story.conclusions),
        "limits": _bullets(story.limits),
        "next_actions": _bullets(story.next_actions),
        "sources": [Links(list(dict.fromkeys(links)))] if links else [],
        "figures": list(_figures(story, language)),
    }
    blocks: list[Block] = [Heading(1, title(analysis))]
    if len(analysis.brief.question) > _MAX_TITLE:
        blocks.append(Paragraph(analysis.brief.question, style="note"))
    for key, content in sections.items():
        if content:
            blocks += [Heading(2, getattr(story.headings, key, "") or _HEADINGS[key].say(language)), *content]
    analyst = Phrase(en=f"Analyst: {analysis.analyst.en}", ja=f"分析：{analysis.analyst.ja}").say(language)
    credits = ["Threadsheet", str(analysis.brief.today), analyst, describe_usage(usage, language)]
    return [*blocks, Paragraph(" · ".join(credits), style="note")]


def _bullets(items: Sequence[str]) -> list[Block]:
    return [Bullets(list(items))] if items else []


def _answer(analysis: Analysis, story: Story) -> Iterator[Block]:
    language = analysis.brief.language
    yield from (Paragraph(line, style="lead") for line in story.answer.splitlines() if line.strip())
    if unfinished := [str(result.number) for result in analysis.results if result.status != "done"]:
        gap = Phrase(
            en=f"Task{'s' * (len(unfinished) > 1)} {', '.join(unfinished)} did not finish; see the results.",
            ja=f"タスク{'、'.join(unfinished)}は完了していません。理由は分析結果をご覧ください。",
        )
        yield Paragraph(gap.say(language), _WARNING.say(language), "unfinished")
    yield Paragraph(describe_check(story, language), style="note")


def _data(analysis: Analysis) -> Iterator[Block]:
    language = analysis.brief.language
    for table in analysis.brief.tables:
        yield Paragraph(table.summary.say(language), _table_name(table).say(language))
        yield from _bullets([note.say(language) for note in table.notes])
        yield from (Paragraph(warning.say(language), _WARNING.say(language)) for warning in table.warnings)
    if analysis.plan.assumptions:
        yield from (Paragraph("", _ASSUMED.say(language)), Bullets(analysis.plan.assumptions))


def _table_name(table: Table) -> Phrase:
    if table.sheet:
        return Phrase(
            en=f"{table.source}, sheet {table.sheet}:", ja=f"{table.source}（シート：{table.sheet}）"
        )
    return Phrase(en=f"{table.source}:", ja=f"{table.source}：")


def _source(source: Source) -> Link | None:
    """A page chooses its own title, so the link also shows where it really leads."""
    try:
        address = urlsplit(source.url.strip())
    except ValueError:
        return None
    if address.scheme not in ("http", "https") or not address.hostname:
        return None
    target = quote(address.geturl(), safe=":/?#@!$&+,;=%", errors="replace")
    return Link(f"{source.title} ({address.hostname})".strip(), target)


def _figures(story: Story, language: Language) -> Iterator[Block]:
    if story.unverified:
        yield Paragraph("; ".join(story.unverified), _UNVERIFIED.say(language), "unfinished")
    if story.traces:
        rows = [_trace(trace, language) for trace in story.traces]
        yield Grid([column.say(language) for column in _TRACE_COLUMNS], rows, [True, False, False])
        yield Paragraph(_WHAT_IT_PROVES.say(language), style="note")


def _trace(trace: Trace, language: Language) -> list[str]:
    if trace.task is None:
        return [trace.figure, _ORIGINS[trace.origin].say(language), ""]
    task = Phrase(en=f"Task {trace.task}", ja=f"タスク{trace.task}").say(language)
    name = _ORIGINS["printed"].say(language) if trace.origin == "printed" else trace.name
    return [trace.figure, task, name.replace("][", " / ").replace("[", ": ", 1).removesuffix("]")]
