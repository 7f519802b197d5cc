"""A loopback server that speaks Ollama, the OpenAI chat route and Bedrock, and says what it is told to.

`server_habits` holds the ways in which real servers depart from the plain protocol.
"""

import json
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

from tests.support import envelopes

SPECS = {"ollama": "ollama:m", "openai": "openai-compat:m", "bedrock": "bedrock:amazon.nova-micro-v1:0"}
PASS = {"findings": [], "responsive": True, "support": 90, "verdict": "pass"}


def fail(claim, evidence="", reason="The source says otherwise."):
    kind = "contradicted" if evidence else "unsupported"
    finding = {"claim": claim, "evidence": evidence, "kind": kind, "reason": reason}
    return {"findings": [finding], "responsive": True, "support": 10, "verdict": "fail"}


@dataclass
class Say:
    """Raw reply text. `stop` is "complete", "cut_off", "refused", or a server's own word."""

    text: str
    stop: str = "complete"
    thinking: str = ""
    extra: dict = field(default_factory=dict)


@dataclass
class Refuse:
    status: int
    message: str = ""
    code: str = "ValidationException"
    headers: dict = field(default_factory=dict)


@dataclass
class Page:
    """A whole response, in no protocol's envelope. A body that is not text is sent as JSON."""

    body: object
    status: int = 200


TRICKLE, DROP = "trickle", "drop"
MAINTENANCE = Page("<!doctype html><html><body><h1>Down for maintenance</h1></body></html>")
GUARDRAIL = "bedrock-guardrail:gr1abc:1"


@dataclass
class Call:
    dialect: str
    body: dict
    headers: dict
    path: str = ""

    @property
    def messages(self):
        """The text of each, the instructions first."""
        if self.dialect == "guardrail":
            return [block["text"]["text"] for block in self.body["content"]]
        if "prompt" in self.body:
            return [self.body["system"], self.body["prompt"]]
        contents = [self.body.get("system"), *(message["content"] for message in self.body["messages"])]
        return [one if isinstance(one, str) else one[0]["text"] for one in contents if one]

    @property
    def text(self):
        return self.messages[-1]

    @property
    def schema(self):
        """The one that the server would enforce, if any."""
        if "toolConfig" in self.body:
            return self.body["toolConfig"]["tools"][0]["toolSpec"]["inputSchema"]["json"]
        return self.body.get("format") or self.body.get("response_format", {}).get("json_schema", {}).get(
            "schema"
        )

    @property
    def fields(self):
        in_prompt = self.messages[0].partition("JSON of this schema: ")[2]
        return (self.schema or json.JSONDecoder().raw_decode(in_prompt)[0])["properties"]

    @property
    def budget(self):
        settings = self.body | self.body.get("options", {}) | self.body.get("inferenceConfig", {})
        names = "max_tokens", "max_completion_tokens", "num_predict", "maxTokens"
        return next(settings[name] for name in names if name in settings)

    def tagged(self, tag):
        return self.text.partition(f"<{tag}>\n")[2].partition(f"\n</{tag}>")[0]


def agreeable(call):
    """Passes everything, except that a rubric check fails where the judged text holds FAIL:<its id>."""
    if call.dialect == "guardrail":
        return Page(envelopes.assessment(0.95))
    if "verdict" in call.fields:
        return PASS
    if "answer" in call.fields:
        return {"answer": "Please see our policy."}
    if "pair_01" in call.fields:
        return dict.fromkeys(call.fields, False)
    judged = call.tagged("output") or call.tagged("prompt")
    quotes = [judged[:30], " ".join(call.tagged("transcript").split()[-4:])]
    return {
        check: {"evidence": quotes, "note": f"About {quotes[1]}", "result": "failed"}
        if f"FAIL:{check}" in judged
        else {"evidence": [], "note": "", "result": "met"}
        for check in call.fields
    }


class ModelServer(ThreadingHTTPServer):
    daemon_threads = True
    request_queue_size = 256

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.steps, self.calls, self.paths = deque(), [], []
        self.respond, self.delay, self.release = agreeable, 0, "0.24.0"
        self.models = [{"name": f"{name}:latest", "digest": f"digest-{name}"} for name in ("m", "n")]
        self.shown = {"model_info": {"llama.context_length": 32768}, "capabilities": ["completion"]}
        self.pages = {}
        """A `Page` by its path, in place of the usual answer. The path "*" stands for all."""
        self.loaded = None
        """As llama.cpp does, answer with this model whichever is asked for."""
        self.window = None
        """Cut a longer prompt to this many tokens, and say nothing."""
        self.stopping = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def script(self, *steps):
        self.steps.extend(steps)

    def fact(self, path):
        served = [self.loaded] if self.loaded else [model.get("name") for model in self.models]
        return {
            "/api/tags": {"models": self.models},
            "/api/version": {"version": self.release},
            "/api/show": self.shown,
            "/v1/models": {"object": "list", "data": [{"id": name} for name in served]},
        }.get(path)

    def environment(self):
        return {
            "OLLAMA_HOST": self.url,
            "JUDGEBOARD_OPENAI_URL": f"{self.url}/v1",
            "AWS_ENDPOINT_URL_BEDROCK_RUNTIME": self.url,
        }

    def stop(self):
        self.stopping.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients are killed on purpose."""


@cache
def _input_shape(operation):
    import botocore.session

    return (
        botocore.session.get_session()
        .get_service_model("bedrock-runtime")
        .operation_model(operation)
        .input_shape
    )


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def log_message(self, *arguments):
        pass

    def do_GET(self):
        if not self.answered_without_a_model():
            self.send(404, {})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.answered_without_a_model():
            return
        call = Call(self.dialect(body), body, dict(self.headers), self.path)
        self.server.calls.append(call)
        time.sleep(self.server.delay)
        step = self.server.steps.popleft() if self.server.steps else self.server.respond(call)
        if step == DROP or self.server.stopping.is_set():
            self.close_connection = True
        elif step == TRICKLE:
            self.trickle()
        elif isinstance(step, Page):
            self.send(step.status, step.body)
        elif isinstance(step, Refuse):
            self.send(
                step.status, envelopes.error(step, call), {"x-amzn-ErrorType": step.code, **step.headers}
            )
        else:
            said = step if isinstance(step, Say) else Say(json.dumps(step))
            self.send(200, envelopes.reply(said, call, self.server, structured=not isinstance(step, Say)))

    def answered_without_a_model(self):
        self.server.paths.append(self.path)
        path = urlsplit(self.path).path
        if page := self.server.pages.get(path) or self.server.pages.get("*"):
            self.send(page.status, page.body)
        elif page := self.server.fact(path):
            self.send(200, page)
        return bool(page)

    def dialect(self, body):
        """Bedrock's requests are checked against botocore's model of its API."""
        _, kind, *names = map(unquote, self.path.split("/"))
        if kind not in ("model", "guardrail"):
            return "ollama" if kind == "api" else "openai"
        from botocore.validate import validate_parameters

        if kind == "model":
            validate_parameters({**body, "modelId": names[0]}, _input_shape("Converse"))
            return "bedrock"
        named = {"guardrailIdentifier": names[0], "guardrailVersion": names[2]}
        validate_parameters(body | named, _input_shape("ApplyGuardrail"))
        return "guardrail"

    def trickle(self):
        self.send_response(200)
        self.send_header("Content-Length", "100000")
        self.end_headers()
        while not self.server.stopping.wait(0.05):
            self.wfile.write(b" ")
            self.wfile.flush()
        self.close_connection = True

    def send(self, status, body, headers=None):
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in {
            "Content-Type": "text/html" if isinstance(body, str) else "application/json",
            "Content-Length": len(content),
            **(headers or {}),
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)
