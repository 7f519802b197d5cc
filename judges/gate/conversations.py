"""A saved conversation as cases: each reply, with what the assistant had been given when it wrote it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from judgeboard.storage.errors import InputError
from judgeboard.storage.typed_json import read_cell

_ROLES = {
    "system": ("system", "developer"),
    "user": ("user", "human", "customer"),
    "assistant": ("assistant", "ai", "agent", "model", "gpt"),
    "tool": ("tool", "function"),
}
_RETRIEVED = ("context", "retrieval_context", "retrievalContext")


@dataclass(frozen=True)
class Exchange:
    question: str
    sources: list[Any]
    tool_results: list[Any]
    history: list[dict[str, str]]
    reply: str | None
    """None where the conversation ends before the assistant has answered."""


def is_conversation(value: Any) -> bool:
    return (
        isinstance(value, list)
        and bool(value)
        and all(
            isinstance(one, dict) and ("role" in one or {"type", "content"} <= one.keys()) for one in value
        )
    )


def exchanges(conversation: Any) -> Iterator[Exchange]:
    """Reads OpenAI's messages, and the like from Azure, DeepEval, Ragas and Bedrock. Raises InputError."""
    sources: list[Any] = []
    if isinstance(conversation, dict):
        sources, conversation = _passages(conversation.get("context")), conversation.get("messages")
    if not isinstance(conversation, list) or not all(isinstance(one, dict) for one in conversation):
        raise InputError('The conversation must be a list of messages, each with a "role" and a "content".')
    results: list[Any] = []
    said: list[dict[str, str]] = []
    tools: dict[str, str] = {}
    unanswered = False

    def exchange(reply: str | None) -> Exchange:
        asked = max((index for index, turn in enumerate(said) if turn["role"] == "user"), default=None)
        question = "" if asked is None else said[asked]["content"]
        return Exchange(question, list(sources), list(results), said[:asked], reply)

    for number, message in enumerate((one for entry in conversation for one in _messages(entry)), 1):
        role, text = _role(message, number), _text(message.get("content")).strip()
        # A page that was retrieved for an earlier reply is still before the model.
        retrieved = [page for key in _RETRIEVED for page in _passages(message.get(key))]
        sources += [page for page in retrieved + [text] * (role == "system") if page not in sources]
        for call in _listed(message.get("tool_calls")):
            tools[str(_at(call, "id"))] = str(_at(call, "function", "name") or "result")
        # A call's arguments are left out: the model wrote them, so they must not support its reply.
        results += _tool_results(message, tools, whole=role == "tool")
        if text and role in ("user", "assistant"):
            if role == "assistant":
                yield exchange(text)
            if role == "user" and unanswered:
                said[-1] = {"role": role, "content": f"{said[-1]['content']}\n{text}"}
            else:
                said.append({"role": role, "content": text})
            unanswered = role == "user"
    if unanswered:
        yield exchange(None)


def _messages(entry: dict[str, Any]) -> list[dict[str, Any]]:
    """A turn of a Bedrock evaluation holds both the question and the reply."""
    prompt = _at(entry, "inputRecord", "prompt") or entry.get("prompt")
    if "role" in entry or not isinstance(prompt, dict):
        return [entry]
    pages = _at(entry, "output", "retrievedPassages", "retrievalResults")
    return [
        {"role": "user", "content": prompt.get("content")},
        {"role": "assistant", "content": _at(entry, "output", "text"), "context": pages},
    ]


def _role(message: dict[str, Any], number: int) -> str:
    given = str(message.get("role") or message.get("type")).lower()
    for role, names in _ROLES.items():
        if given in names:
            return role
    raise InputError(f'Message {number} of the conversation needs a "role" of {", ".join(_ROLES)}.')


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(filter(None, map(_text, content)))
    if isinstance(content, dict):
        return _text(content.get("text"))
    return "" if content is None else str(content)


def _tool_results(message: dict[str, Any], tools: dict[str, str], *, whole: bool) -> list[dict[str, Any]]:
    content = message.get("content")
    # Azure and Anthropic give each result as a part of the content, and DeepEval beside it.
    parts = [part for part in _listed(content) if _at(part, "type") == "tool_result"]
    found: list[tuple[Any, Any]] = [(None, part.get("tool_result", part.get("content"))) for part in parts]
    found += [(_at(call, "name"), _at(call, "output")) for call in _listed(message.get("tools_called"))]
    if whole and not found:
        found = [(message.get("name") or tools.get(str(message.get("tool_call_id"))), content)]
    return [{str(name or "result"): _result(value)} for name, value in found if value not in (None, "")]


def _result(value: Any) -> Any:
    if isinstance(value, list) and value and all(_at(part, "type") == "text" for part in value):
        value = _text(value)
    return read_cell(value) if type(value) is str else value


def _passages(context: Any) -> list[Any]:
    """Azure's citations and Bedrock's results keep their text under `content`."""
    pages = _at(context, "citations") or context
    return [
        {"text": _text(page["content"]), "title": page.get("title") or page.get("name") or ""}
        if _at(page, "content")
        else page
        for page in (pages if isinstance(pages, list) else [pages])
        if page
    ]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
