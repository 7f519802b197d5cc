"""Where Ollama is, which models it has, and what it says about one of them."""

import ipaddress
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from judgeboard.judges.errors import Cause, JudgeError
from judgeboard.judges.providers.http import LOOKUP_SECONDS, Server
from judgeboard.judges.providers.provider import Destination
from judgeboard.judges.providers.refusals import ServerRefusal

CLOUD = "ollama-cloud"
_WINDOW_IF_UNKNOWN = 131_072
_REFUSES_OVERFLOW = (0, 12, 6)
_HOST_AND_PORT = re.compile(r"(\[.*\]|[^:]*):([^:]*)")


def address() -> str:
    """OLLAMA_HOST, read by the rules of Ollama's own client."""
    setting = os.environ.get("OLLAMA_HOST", "").strip().strip("\"'").strip()
    scheme, has_scheme, rest = ("https://ollama.com" if setting == "ollama.com" else setting).partition("://")
    if not has_scheme:
        scheme, rest = "http", setting
    usual_port = {"http": 80, "https": 443}.get(scheme, 11434) if has_scheme else 11434
    authority, slash, path = rest.partition("/")
    user, at, authority = authority.rpartition("@")
    split = _HOST_AND_PORT.fullmatch(authority)
    host, port = split.groups() if split else (authority, "")
    with suppress(ValueError):
        number = ipaddress.ip_address(host.strip("[]") or "127.0.0.1")
        if number.is_unspecified:  # Where a server listens, not where a client can call.
            number = ipaddress.ip_address("127.0.0.1" if number.version == 4 else "::1")
        host = str(number) if number.version == 4 else f"[{number}]"
    port = port if re.fullmatch("[0-9]{1,5}", port) and int(port) < 65536 else str(usual_port)
    return f"{scheme}://{user}{at}{host}:{port}{slash}{path}".rstrip("/").removesuffix("/v1")


def list_models(server: Server, seconds: float = LOOKUP_SECONDS) -> list[dict[str, Any]]:
    try:
        listing = server.call(f"{server.path}/api/tags", seconds=seconds)
    except ServerRefusal as refusal:
        raise refusal.explained(server.name, clinical=False) from None
    entries = entries_of(listing)
    if "models" not in listing or (listing["models"] and not entries):
        raise _not_ollama(server, "list of models")
    return entries


def entries_of(listing: dict[str, Any]) -> list[dict[str, Any]]:
    """Those with a name."""
    listed = listing.get("models")
    return [entry for entry in listed if name_of(entry)] if isinstance(listed, list) else []


def name_of(entry: Any) -> str:
    name = isinstance(entry, dict) and (entry.get("name") or entry.get("model"))
    return name if isinstance(name, str) else ""


def find_entry(entries: list[dict[str, Any]], model: str) -> dict[str, Any]:
    names = {model.lower(), f"{model}:latest".lower()}
    return next((entry for entry in entries if name_of(entry).lower() in names), {})


def is_forwarded(model: str, entry: dict[str, Any]) -> bool:
    by_name = re.search(r":(.*-)?cloud$", model, re.IGNORECASE)
    return bool(by_name or entry.get("remote_host") or entry.get("remote_model"))


def cloud_destination(model: str) -> Destination:
    return Destination(CLOUD, ("ollama.com", f"ollama:{model}"))


def not_pulled(server: Server, model: str) -> JudgeError:
    return JudgeError(Cause.SETUP, f"{server.name} has no model {model}. Run `ollama pull {model}`.")


def _not_ollama(server: Server, what: str) -> JudgeError:
    advice = "Check that OLLAMA_HOST names an Ollama server; for another kind, use openai-compat:MODEL."
    return JudgeError(Cause.SETUP, f"{server.name} sent a {what} that is not Ollama's. {advice}")


@dataclass(frozen=True)
class Facts:
    digest: str
    forwarded: bool
    thinks_by_level: bool
    """gpt-oss cannot be told not to think, only how hard."""
    thinks: bool = False
    release: tuple[int, ...] = ()
    largest_window: int = _WINDOW_IF_UNKNOWN
    loaded_window: int = 0


def entry_for(server: Server, model: str) -> dict[str, Any]:
    """Empty for a cloud model, which needs no pull."""
    entry = find_entry(list_models(server), model)
    if not entry and not is_forwarded(model, entry):
        raise not_pulled(server, model)
    return entry


def fetch_facts(server: Server, model: str) -> Facts:
    entry = entry_for(server, model)
    digest, by_level = str(entry.get("digest") or model), _is_gpt_oss(model, entry.get("details"))
    if is_forwarded(model, entry):
        return Facts(digest, forwarded=True, thinks_by_level=by_level)
    stated = str(server.look_up(f"{server.path}/api/version").get("version", ""))
    release = tuple(map(int, re.findall(r"\d{1,6}", stated)[:3]))
    if any(release) and release < _REFUSES_OVERFLOW:
        raise JudgeError(Cause.SETUP, f"Ollama {stated} cuts long prompts silently. Upgrade to 0.12.6.")
    shown = server.look_up(f"{server.path}/api/show", {"model": model})
    loaded = find_entry(entries_of(server.look_up(f"{server.path}/api/ps")), model)
    try:
        details = shown.get("model_info") or {}
        trained = [int(size) for key, size in details.items() if key.endswith(".context_length")]
        return Facts(
            digest,
            forwarded=False,
            thinks_by_level=by_level
            or _is_gpt_oss(details.get("general.architecture"), shown.get("details"))
            or "\nPARSER harmony" in (shown.get("modelfile") or ""),
            thinks="thinking" in (shown.get("capabilities") or ()),
            release=release,
            largest_window=max(trained, default=0) or _WINDOW_IF_UNKNOWN,
            loaded_window=int(loaded.get("context_length") or 0),
        )
    except (AttributeError, TypeError, ValueError, OverflowError):
        raise _not_ollama(server, f"description of {model}") from None


def _is_gpt_oss(name: Any, details: Any) -> bool:
    family = details.get("family") if isinstance(details, dict) else ""
    return bool(re.search("gpt-?oss", f"{name} {family}", re.IGNORECASE))
