"""Doctor's checks. Some servers accept a schema or an image and then ignore it, so each is tried."""

import random
import struct
import tempfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from agent.errors import ExplainedError
from agent.llm.config import ModelConfig, Prompt
from agent.llm.connection import Connection
from agent.llm.replies import Reply, read_reply
from agent.llm.requests import structured_request, with_schema_shown
from agent.llm.schemas import MisfitError, parse
from agent.models import Check, Usage

Colour = Literal["red", "green", "blue", "yellow", "black", "white"]
_RGB: dict[Colour, bytes] = {
    "red": b"\xff\0\0",
    "green": b"\0\xa0\0",
    "blue": b"\0\0\xff",
    "yellow": b"\xff\xff\0",
    "black": b"\0\0\0",
    "white": b"\xff\xff\xff",
}
_OUTPUT_TOKENS = 2000


class SchemaProbe(BaseModel):
    word: Literal["quince"]  # the prompt never mentions it


class ImageProbe(BaseModel):
    left: Colour
    middle: Colour
    right: Colour


class _Unmetered:
    def check(self) -> None: ...

    def charge(self, role: str, model: str, usage: Usage) -> None: ...


def probe(connection: Connection, config: ModelConfig, models: list[str], reviewer: str) -> list[Check]:
    config = replace(config, max_output_tokens=min(config.max_output_tokens, _OUTPUT_TOKENS))
    checks = []
    for model in models:
        try:
            reply = _ask(connection, config, model, SchemaProbe, Prompt("Be brief.", "", "Say hello."))
        except ExplainedError as error:
            checks.append(Check(name=f"Model {model}", ok=False, detail="no answer", remedy=str(error)))
            continue
        checks.append(Check(name=f"Model {model}", ok=True, detail=f"answers through the {config.api} API"))
        checks.append(_check_schema(config, model, reply))
        if model == reviewer:
            checks.append(_check_images(connection, config, model))
    return checks


def _ask(
    connection: Connection, config: ModelConfig, model: str, schema: type[BaseModel], prompt: Prompt
) -> Reply:
    body = connection.send("doctor", structured_request(config, model, schema, prompt), _Unmetered())
    return read_reply(body, config.max_output_tokens)


def _check_schema(config: ModelConfig, model: str, reply: Reply) -> Check:
    name = f"Schema on {model}"
    try:
        SchemaProbe.model_validate_json(reply.text)
    except ValidationError:
        if reply.ending != "complete":
            remedy = "Run the check again; if it repeats, lower THREADSHEET_MODEL_EFFORT."
            return Check(name=name, ok=False, detail="the reply was cut off or refused", remedy=remedy)
        remedy = (
            "Set THREADSHEET_MODEL_API=chat."
            if config.api == "responses"
            else "Point OPENAI_BASE_URL and OPENAI_MODEL at a model that supports structured outputs."
        )
        return Check(name=name, ok=False, detail="the server ignores the schema", remedy=remedy)
    return Check(name=name, ok=True, detail="enforced")


def _check_images(connection: Connection, config: ModelConfig, model: str) -> Check:
    name = f"Images on {model}"
    if not config.images:
        return Check(name=name, ok=True, detail="switched off: the reviewer does not see charts")
    colours = random.sample(list(_RGB), 3)  # a blind guess passes once in 120 times
    rules = with_schema_shown(config, ImageProbe, "Look at the image.")
    with tempfile.TemporaryDirectory() as folder:
        image = Path(folder, "stripes.png")
        image.write_bytes(_stripes(colours))
        prompt = Prompt(rules, "", "Name the colour of each of the three stripes.", [image])
        try:
            seen = parse(ImageProbe, _ask(connection, config, model, ImageProbe, prompt).text)
        except ExplainedError as error:
            return Check(name=name, ok=False, detail="no answer", remedy=str(error))
        except MisfitError:
            seen = None
    if seen and [seen.left, seen.middle, seen.right] == colours:
        return Check(name=name, ok=True, detail="seen")
    remedy = "Set THREADSHEET_MODEL_IMAGES=false, or give the reviewer a model that takes images."
    return Check(name=name, ok=False, detail="the model could not describe a test image", remedy=remedy)


def _stripes(colours: list[Colour], side: int = 96) -> bytes:
    """A PNG written by hand, which spares the bot's process an imaging library."""

    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    row = b"\0" + b"".join(_RGB[colour] * side for colour in colours)
    header = struct.pack(">IIBBBBB", side * len(colours), side, 8, 2, 0, 0, 0)
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(row * side)) + chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + chunks
