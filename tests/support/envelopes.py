"""What each protocol wraps around a model's words, an error or a guardrail's scores."""

import json

_SHORT_PROMPT_WORDS = 600


def reply(said, call, server, *, structured):
    sent = " ".join(call.messages)
    # Any short prompt counts as a round 100, so that tests can state its cost.
    read = 100 if len(sent.split()) < _SHORT_PROMPT_WORDS else len(sent) // 4
    read, model = min(read, server.window or read), server.loaded or call.body.get("model")
    if call.dialect == "bedrock":
        return _bedrock(said, read, as_tool=structured and "toolConfig" in call.body) | said.extra
    envelope = _ollama(said, read, call) if call.dialect == "ollama" else _openai(said, read)
    return {"model": model} | envelope | said.extra


def error(refusal, call):
    if call.dialect == "openai":
        return {
            "error": {"message": refusal.message, "type": "invalid_request_error", "code": refusal.status}
        }
    return {"error" if call.dialect == "ollama" else "message": refusal.message}


def assessment(grounding, relevance=0.9, *, threshold=0.5, blocks=True, other_policy=False):
    """ApplyGuardrail's reply. A score of None is a check that is turned off."""
    filters = [
        {
            "type": kind,
            "score": score,
            "threshold": threshold,
            "detected": score < threshold,
            "action": "BLOCKED" if blocks and score < threshold else "NONE",
        }
        for kind, score in (("GROUNDING", grounding), ("RELEVANCE", relevance))
        if score is not None
    ]
    intervened = other_policy or any(found["action"] == "BLOCKED" for found in filters)
    return {
        "action": "GUARDRAIL_INTERVENED" if intervened else "NONE",
        "outputs": [{"text": "Sorry, the model cannot answer this question."}] * intervened,
        "assessments": [{"contextualGroundingPolicy": {"filters": filters}} if filters else {}],
        "usage": {"contextualGroundingPolicyUnits": 3, "topicPolicyUnits": int(other_policy)},
    }


def _ollama(said, read, call):
    text = "I cannot help with that." if said.stop == "refused" else said.text
    reason = {"complete": "stop", "refused": "stop", "cut_off": "length"}.get(said.stop, said.stop)
    if "prompt" in call.body:
        words = {"response": text, "thinking": said.thinking}
    else:
        words = {"message": {"role": "assistant", "content": text, "thinking": said.thinking}}
    return words | {"done": True, "done_reason": reason, "prompt_eval_count": read, "eval_count": 20}


def _openai(said, read):
    reason = {"complete": "stop", "cut_off": "length", "refused": "content_filter"}.get(said.stop, said.stop)
    message = {"role": "assistant", "content": said.text, "reasoning_content": said.thinking}
    return {
        "id": "1",
        "object": "chat.completion",
        "created": 0,
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        "usage": {"prompt_tokens": read, "completion_tokens": 20, "total_tokens": read + 20},
    }


def _bedrock(said, read, *, as_tool):
    reasons = {"complete": "end_turn", "cut_off": "max_tokens", "refused": "guardrail_intervened"}
    blocks = [{"reasoningContent": {"reasoningText": {"text": said.thinking}}}] * bool(said.thinking)
    if as_tool:
        blocks.append({"toolUse": {"toolUseId": "1", "name": "reply", "input": json.loads(said.text)}})
    else:
        blocks.append({"text": said.text})
    return {
        "output": {"message": {"role": "assistant", "content": blocks}},
        "stopReason": "tool_use" if as_tool else reasons.get(said.stop, said.stop),
        "usage": {"inputTokens": read, "outputTokens": 20, "totalTokens": read + 20},
    }
