"""A failed call as an error that says who can act.

A server's message can quote the key or the prompt, so it is matched here and never repeated.
"""

import re
from dataclasses import dataclass

from agent.errors import ExplainedError, InputError, OutageError, ReplyError, SetupError
from agent.llm.config import ModelConfig
from agent.llm.replies import Ending
from agent.llm.requests import Json

_BILLING = r"insufficient_quota|credit_balance_exhausted|billing_not_active|spend_limit_exceeded"
_TOO_LONG = r"context[_ ](length|size|window)|request too large|prompt is too long"
_FILTERED = r"content_filter|content_policy|invalid_prompt"
_NO_IMAGES = r"mmproj|image.{0,30}not supported|not support.{0,30}image"
_UNKNOWN_MODEL = r"model_not_found|deploymentnotfound|model\b.{0,120}(not found|does not exist)|valid model"


@dataclass(frozen=True)
class Rejection:
    status: int
    said: str  # the error's type, code, parameter and message
    code: str = ""
    retry_after: float = 0

    def says(self, pattern: str) -> bool:
        return re.search(pattern, self.said, re.IGNORECASE) is not None


def explain(rejection: Rejection, config: ModelConfig, request: Json) -> ExplainedError:
    status, model = rejection.status, request["model"]
    if status == 402 or rejection.says(_BILLING):
        return SetupError(
            "The model account has no credit left or has reached its spending limit. "
            "Add credit to the account behind OPENAI_API_KEY.",
            "モデルのアカウントの残高がないか、利用上限に達しています。"
            "OPENAI_API_KEY のアカウントの請求設定を確認してください。",
        )
    if status == 401 or rejection.says(r"invalid_api_key|api key not valid"):
        return bad_key()
    if status == 413 or rejection.says(_TOO_LONG):
        return InputError(
            f"The request is too large for {model}. Try fewer columns or files, "
            "or set OPENAI_MODEL to a model that takes longer input.",
            f"{model} には入力が長すぎます。列やファイルを減らすか、"
            "より長い入力を扱えるモデルを OPENAI_MODEL に設定してください。",
        )
    if rejection.says(_FILTERED):
        return unusable("filtered", config)
    # llama.cpp rejects an image with a 500, which no retry would cure.
    about_images = _NO_IMAGES if status >= 429 else r"image|\bvision|multi-?modal"
    if _has_images(request) and rejection.says(about_images):
        return SetupError(
            f"{model} does not accept images. Set THREADSHEET_MODEL_IMAGES=false.",
            f"{model} は画像を受け付けません。THREADSHEET_MODEL_IMAGES=false を設定してください。",
        )
    if status == 429:
        return OutageError(
            "The model service is limiting our requests.",
            "モデルのサービスでリクエスト数が制限されています。",
            rejection.retry_after,
        )
    if status in (408, 409) or (status >= 500 and status != 501):
        return OutageError(
            f"The model service is having trouble (HTTP {status}).",
            f"モデルのサービスで障害が起きています（HTTP {status}）。",
            rejection.retry_after,
        )
    return _wrong_setting(rejection, config, request)


def _wrong_setting(rejection: Rejection, config: ModelConfig, request: Json) -> SetupError:
    model = request["model"]
    if rejection.says(_UNKNOWN_MODEL):
        return SetupError(
            f"The server does not offer the model {model} to this key. "
            "Check OPENAI_MODEL and any model set for a role.",
            f"このキーではモデル {model} を利用できません。"
            "OPENAI_MODEL と役割別のモデル設定を確認してください。",
        )
    if rejection.status == 403:
        return SetupError(
            f"The server denied access to {model}. Check the permissions and region of OPENAI_API_KEY.",
            f"{model} へのアクセスが拒否されました。OPENAI_API_KEY の権限と利用地域を確認してください。",
        )
    if "tools" in request:
        return no_web_search(model)
    if config.effort and rejection.says(r"reasoning|effort|think"):
        return SetupError(
            f"{model} does not accept the effort “{config.effort}”. "
            "Change or remove THREADSHEET_MODEL_EFFORT.",
            f"{model} は推論レベル「{config.effort}」に対応していません。"
            "THREADSHEET_MODEL_EFFORT を変更するか削除してください。",
        )
    code = rejection.code if re.fullmatch(r"[a-z_]{1,40}", rejection.code) else ""
    return not_understood(config, f"HTTP {rejection.status} {code if code != config.api_key else ''}".strip())


def _has_images(request: Json) -> bool:
    parts = (request.get("input") or request["messages"])[-1]["content"]
    return any("image_url" in part for part in parts)


def bad_key() -> SetupError:
    return SetupError(
        "The model service did not accept the API key. Check OPENAI_API_KEY.",
        "モデルのサービスで API キーが認証されませんでした。OPENAI_API_KEY を確認してください。",
    )


def not_understood(config: ModelConfig, sign: str) -> SetupError:
    other = "chat" if config.api == "responses" else "responses"
    return SetupError(
        f"The model server did not understand the request ({sign}). Check OPENAI_BASE_URL, "
        f"which usually ends in /v1, and OPENAI_MODEL, or try THREADSHEET_MODEL_API={other}.",
        f"モデルのサーバーがリクエストを処理できませんでした（{sign}）。"
        "OPENAI_BASE_URL（通常は /v1 で終わります）と "
        f"OPENAI_MODEL を確認するか、THREADSHEET_MODEL_API={other} を試してください。",
    )


def no_web_search(model: str) -> SetupError:
    return SetupError(
        f"This server does not search the web with {model}. "
        "Set TAVILY_API_KEY instead of THREADSHEET_OPENAI_SEARCH.",
        f"このサーバーでは {model} によるウェブ検索を利用できません。"
        "THREADSHEET_OPENAI_SEARCH の代わりに TAVILY_API_KEY を設定してください。",
    )


def search_failed() -> OutageError:
    return OutageError("OpenAI's web search is having trouble.", "OpenAI のウェブ検索で障害が起きています。")


def timed_out(config: ModelConfig) -> OutageError:
    return OutageError(
        f"The model did not answer within {config.timeout:g} seconds. "
        "If it is just slow, raise THREADSHEET_MODEL_TIMEOUT.",
        f"モデルが {config.timeout:g} 秒以内に応答しませんでした。"
        "応答の遅いモデルでは THREADSHEET_MODEL_TIMEOUT を大きくしてください。",
    )


def unreachable() -> OutageError:
    return OutageError(
        "The model service could not be reached. If this lasts, check the network and OPENAI_BASE_URL.",
        "モデルのサービスに接続できませんでした。"
        "続く場合はネットワークと OPENAI_BASE_URL を確認してください。",
    )


def unusable(ending: Ending, config: ModelConfig) -> ReplyError:
    if ending in ("refused", "filtered"):
        return ReplyError(
            "The model declined this request. Try putting it differently.",
            "モデルがこの依頼への回答を拒否しました。表現を変えてお試しください。",
        )
    if ending == "cut_off":
        return ReplyError(
            "The model's reply was cut off twice. Try a narrower question.",
            "モデルの回答が2回とも途中で切れました。質問の範囲を絞ってお試しください。",
        )
    en, ja = "", ""
    if config.api == "responses" and not config.is_openai:
        en, ja = (
            " Some servers need THREADSHEET_MODEL_API=chat.",
            "サーバーによっては THREADSHEET_MODEL_API=chat が必要です。",
        )
    return ReplyError(
        f"The model twice replied in a form that could not be read.{en}",
        f"モデルの回答が2回とも読み取れない形式でした。{ja}",
    )
