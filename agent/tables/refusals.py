"""Why a file cannot be read, and what to do about it."""

from pathlib import Path

from agent.errors import InputError
from agent.models import ReadLimits
from agent.tables.account import plural

MB = 1024 * 1024


def check_file(path: Path, name: str, limits: ReadLimits) -> None:
    if not path.is_file():
        raise InputError(f"{name} is not a file that I can find.", f"{name} というファイルが見つかりません。")
    if path.stat().st_size > limits.file_mb * MB:
        raise InputError(
            f"{name} is larger than the limit of {limits.file_mb:,} MB. Send fewer rows or columns.",
            f"{name} は上限の {limits.file_mb:,} MB を超えています。行や列を減らして送ってください。",
        )


def too_large_unpacked(name: str, limits: ReadLimits) -> InputError:
    return InputError(
        f"Once unpacked, {name} is larger than the limit of {limits.file_mb:,} MB. "
        "Send fewer rows or columns.",
        f"{name} は展開すると上限の {limits.file_mb:,} MB を超えます。行や列を減らして送ってください。",
    )


def check_width(columns: int, name: str, limits: ReadLimits) -> None:
    if columns > limits.columns:
        raise InputError(
            f"{name} has {columns:,} columns; the limit is {limits.columns:,}. Send only those you need.",
            f"{name} には {columns:,} 列あり、上限の {limits.columns:,} 列を超えています。"
            "必要な列だけを送ってください。",
        )


def out_of_memory(name: str, limits: ReadLimits) -> InputError:
    return InputError(
        f"Reading {name} needs more than the limit of {limits.memory_mb:,} MB of memory. "
        "Send fewer rows or columns.",
        f"{name} の読み込みにはメモリの上限（{limits.memory_mb:,} MB）では足りません。"
        "行や列を減らして送ってください。",
    )


def too_slow(name: str, limits: ReadLimits) -> InputError:
    return InputError(
        f"Reading {name} took longer than the limit of {plural(limits.seconds, 'second')}. "
        "Save it as CSV, or send fewer rows.",
        f"{name} の読み込みが上限の {limits.seconds} 秒を超えました。CSV で保存するか、"
        "行を減らしてください。",
    )


def empty(name: str) -> InputError:
    return InputError(f"{name} is empty.", f"{name} は空です。")


def no_rows(name: str) -> InputError:
    return InputError(
        f"{name} has a header but no rows of data.", f"{name} には見出しだけがあり、データの行がありません。"
    )


def not_a_table(name: str, en: str, ja: str) -> InputError:
    return InputError(
        f"{name} is {en}, not a table. Send the data as CSV or Excel.",
        f"{name} は{ja}で、表のファイルではありません。CSV か Excel で送ってください。",
    )


def protected(name: str) -> InputError:
    return InputError(
        f"{name} is password-protected. Save a copy without the password and send that.",
        f"{name} はパスワードで保護されています。パスワードを外したコピーを送ってください。",
    )


def damaged(name: str) -> InputError:
    return InputError(
        f"{name} is damaged or incomplete. Save or export it again and send the new copy.",
        f"{name} は壊れているか、途中で切れています。保存し直してから、もう一度送ってください。",
    )


def unexpected(name: str, error: BaseException) -> InputError:
    kind = type(error).__name__  # its text could hold cell values
    return InputError(
        f"I could not read {name} ({kind}). Save it again as CSV or xlsx and send the new copy.",
        f"{name} を読み込めませんでした（{kind}）。CSV か xlsx で保存し直して送ってください。",
    )


def broken_quote(name: str, line: int) -> InputError:
    return InputError(
        f"{name} has broken quoting: the quote that opens on line {line:,} is not closed. "
        "Close or remove it and send the file again.",
        f"{name} の {line:,} 行目で始まる引用符が閉じられていません。閉じるか削除して、"
        "もう一度送ってください。",
    )
