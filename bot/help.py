"""The few lines that explain the bot, for `help` and the Home tab."""

from agent.models import Language, Phrase
from storage.messages import Card, Part

_INTRODUCTION = Phrase(
    en="Mention me with a CSV or Excel file and a question. I post a plan; once you approve it, "
    "I answer with charts and a report.",
    ja="CSV や Excel のファイルと質問を付けてメンションしてください。"
    "分析プランをお送りし、承認後にグラフとレポートで回答します。",
)
_TIPS = [
    Phrase(
        en="Reply in the thread to change the plan or how the file was read (“dates are day first”), "
        "or to ask a follow-up. “Cancel” stops a run.",
        ja="スレッドへの返信で、プランや読み取り方（「ヘッダーは3行目」など）の変更、追加の質問ができます。"
        "「キャンセル」で中止します。",
    ),
    Phrase(
        en="“Save as weekly” keeps a finished analysis; “run weekly” with a new file repeats it. "
        "“Saved analyses” lists them.",
        ja="「週次として保存」で分析を保存し、新しいファイルと「週次を実行」で再実行します。一覧は「保存した分析」です。",
    ),
    Phrase(
        en="“Remember: …” teaches this channel a definition. “Glossary” lists them, "
        "and “forget 2” removes one.",
        ja="「覚えて: …」でこのチャンネルに定義を登録します。一覧は「用語集」、削除は「忘れて: 2」です。",
    ),
    Phrase(
        en="“Forget this thread” deletes its files and results.",
        ja="「このスレッドを忘れて」でファイルと結果を削除します。",
    ),
]


def help_card(language: Language) -> Card:
    tips = "\n".join(f"• {tip.say(language)}" for tip in _TIPS)
    return Card(parts=[Part(text=_INTRODUCTION.say(language)), Part(text=tips)])
