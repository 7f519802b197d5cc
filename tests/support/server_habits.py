"""How real servers and models depart from the plain protocol. Set one as a `ModelServer`'s `respond`."""

import json
import threading
import time

from tests.support.model_server import Refuse, Say, agreeable


class RateLimit:
    """Allows `calls` in each period of `seconds`. Bedrock, unlike the others, does not say when to come back."""

    def __init__(self, calls, seconds):
        self.calls, self.seconds, self.refused = calls, seconds, 0
        self._left, self._ends, self._lock = 0, 0, threading.Lock()

    def __call__(self, call):
        with self._lock:
            now = time.monotonic()
            if now >= self._ends:
                self._left, self._ends = self.calls, now + self.seconds
            self._left -= 1
            if self._left >= 0:
                return agreeable(call)
            self.refused += 1
            told = {} if call.dialect in ("bedrock", "guardrail") else {"Retry-After": self._ends - now}
            return Refuse(
                429, "Too many requests, please wait before trying again.", "ThrottlingException", told
            )


def openai_reasoning_model(call):
    """Refuses one setting at a time, and thinks unseen for 3,000 tokens."""
    if "max_tokens" in call.body:
        return Refuse(
            400,
            "Unsupported parameter: 'max_tokens' is not supported with this model. "
            "Use 'max_completion_tokens' instead.",
        )
    if "temperature" in call.body:
        return Refuse(400, "Unsupported value: 'temperature' does not support 0 with this model.")
    if call.body["messages"][0]["role"] == "system":
        return Refuse(400, "Unsupported value: 'messages[0].role' does not support 'system' with this model.")
    if call.budget < 3000:
        return Say(
            "", "cut_off", extra={"usage": {"completion_tokens_details": {"reasoning_tokens": call.budget}}}
        )
    return agreeable(call)


def refusing(word, message, status=400):
    """Refuses any request whose JSON holds `word`."""
    return lambda call: Refuse(status, message) if word in json.dumps(call.body) else agreeable(call)


def thinking_parser(call):
    """Ollama 0.24's chat route applies the schema only once thinking has ended, so never if there is none."""
    if call.body["think"]:
        return Say(json.dumps(agreeable(call)), thinking="Let me read it.")
    return agreeable(call) if "prompt" in call.body else Say("The draft looks fine to me.")


def gpt_oss(call):
    return agreeable(call) if call.body["think"] in ("low", "medium", "high") else Say("")


def llama_on_bedrock(write):
    """Cannot be forced to call a tool, and gives the call as the text `write(arguments)`."""

    def respond(call):
        if "toolChoice" in call.body.get("toolConfig", {}):
            return Refuse(400, "This model doesn't support the toolConfig.toolChoice.tool field.")
        return Say(write(agreeable(call))) if "toolConfig" in call.body else agreeable(call)

    return respond


def needing(tokens, *, limit, message):
    """Needs a budget of `tokens`, and refuses one over `limit`. Nova reports too few as an error."""

    def respond(call):
        if call.budget > limit:
            return Refuse(400, message.format(asked=call.budget, limit=limit))
        if call.budget >= tokens:
            return agreeable(call)
        if "nova" in call.path:
            return Refuse(424, "Model produced invalid sequence as part of ToolUse.", "ModelErrorException")
        return Say("{", "cut_off")

    return respond
