"""Amazon Bedrock's Converse API."""

import json
import re
from collections.abc import Iterator
from typing import Any

from judgeboard.judges.errors import Cause, JudgeError
from judgeboard.judges.providers.aws import AwsRefusal, Runtime
from judgeboard.judges.providers.dialect import SCHEMA_KEYWORDS, Concession, Signs
from judgeboard.judges.providers.provider import Destination, Reply, Request, Stop
from judgeboard.judges.providers.refusals import not_a_reply, too_long
from judgeboard.judges.providers.replies import TOOL

_STOPS: dict[str, Stop] = {
    "end_turn": "complete",
    "tool_use": "complete",
    "stop_sequence": "complete",
    "max_tokens": "cut_off",
    "guardrail_intervened": "refused",
    "content_filtered": "refused",
}
_SIGNS: Signs = {
    Concession.NO_TEMPERATURE: ("temperature",),
    Concession.NO_TOP_K: ("topk", "top_k"),
    Concession.NO_FORCED_TOOL: ("toolchoice", "tool_choice", "tool choice", "forced tool"),
    Concession.PLAIN_SCHEMA: (*SCHEMA_KEYWORDS, "json schema", "inputschema", "input_schema"),
    Concession.SCHEMA_IN_PROMPT: ("tool use", "toolconfig", "tools"),
    Concession.NO_SYSTEM_ROLE: ("system message",),
}
_CALL_AS_TEXT = re.compile(rf'<function|<tool_call|<\|python_tag\||\b{TOOL}\(|"name":\s*"{TOOL}"')
_INPUT_COUNTS = ("inputTokens", "cacheReadInputTokens", "cacheWriteInputTokens")


class Bedrock:
    def __init__(self, model: str) -> None:
        self._model = model
        self._runtime = Runtime(f"bedrock:InvokeModel on {model} and on the account's default project")

    def destinations(self) -> Iterator[Destination]:
        yield Destination("bedrock", (f"bedrock:{self._model}",))

    def version(self) -> str:
        return self._model

    def check_ready(self) -> None:
        self._runtime.check_ready()

    def complete(self, request: Request) -> Reply:
        try:
            return self._reply(self._runtime.call("converse", self._arguments(request)), request)
        except AwsRefusal as refusal:
            raise self._explain(refusal, request) from None

    def _arguments(self, request: Request) -> dict[str, Any]:
        *system, user = ([{"text": message["content"]}] for message in request.messages())
        arguments: dict[str, Any] = {
            "modelId": self._model,
            "messages": [{"role": "user", "content": user}],
            "inferenceConfig": {"maxTokens": request.max_tokens},
        }
        if system:
            arguments["system"] = system[0]
        if not request.concedes(Concession.NO_TEMPERATURE):
            arguments["inferenceConfig"]["temperature"] = 0
        if "amazon.nova" in self._model and not request.concedes(Concession.NO_TOP_K):
            arguments["additionalModelRequestFields"] = {"inferenceConfig": {"topK": 1}}
        if not request.concedes(Concession.SCHEMA_IN_PROMPT):
            # Nova takes only these keys at the top of a schema.
            schema = {key: request.schema[key] for key in ("type", "properties", "required")}
            tool = {"name": TOOL, "description": "Give your reply.", "inputSchema": {"json": schema}}
            arguments["toolConfig"] = {"tools": [{"toolSpec": tool}]}
            if not request.concedes(Concession.NO_FORCED_TOOL):
                arguments["toolConfig"]["toolChoice"] = {"tool": {"name": TOOL}}
        return arguments

    def _reply(self, response: dict[str, Any], request: Request) -> Reply:
        if not (stop := response.get("stopReason")):
            raise not_a_reply("Bedrock")
        if stop == "model_context_window_exceeded":
            raise too_long(self._model)
        blocks = response.get("output", {}).get("message", {}).get("content", [])
        calls = [json.dumps(block["toolUse"].get("input")) for block in blocks if "toolUse" in block]
        text = "\n".join(calls or [block["text"] for block in blocks if "text" in block])
        fumbled = stop == "end_turn" and not calls and _CALL_AS_TEXT.search(text)
        without_tools = Concession.SCHEMA_IN_PROMPT
        usage = response.get("usage", {})
        return Reply(
            text=text,
            stop=_STOPS.get(stop, "aborted"),
            stop_reason=stop,
            input_tokens=sum(usage.get(count, 0) for count in _INPUT_COUNTS),
            output_tokens=usage.get("outputTokens", 0),
            thought=any("reasoningContent" in block for block in blocks),
            model=response.get("trace", {}).get("promptRouter", {}).get("invokedModelId", ""),
            remedy=without_tools if fumbled and not request.concedes(without_tools) else None,
        )

    def _explain(self, refusal: AwsRefusal, request: Request) -> JudgeError:
        if refusal.code == "ModelErrorException":
            # This is how Nova reports a tool call that ran out of tokens, so the next try gets more.
            return JudgeError(
                Cause.CUT_OFF,
                f"The model failed to produce a reply within {request.max_tokens:,} tokens (ModelErrorException).",
            )
        if refusal.status == 400 and refusal.mentions("inference profile"):
            return JudgeError(
                Cause.SETUP,
                f"{self._model} needs an inference profile in this region, such as bedrock:us.{self._model} "
                f"or bedrock:eu.{self._model}. A profile may route text to other regions.",
            )
        return refusal.answer_to(request, refusal.server, _SIGNS)
