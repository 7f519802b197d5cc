"""Addresses, certificates and gateways as people have them."""

import socket
import ssl
import subprocess

import pytest

from judgeboard.judges.errors import JudgeError
from judgeboard.judges.providers.http import Server
from judgeboard.judges.providers.ollama import local_models
from judgeboard.judges.providers.ollama_catalogue import address
from judgeboard.storage.errors import InputError
from tests.support.clinic import run_pipeline
from tests.support.judging import POLICY, assert_error, judged
from tests.support.model_server import MAINTENANCE, SPECS, ModelServer, Page


@pytest.mark.parametrize(
    ("setting", "meant"),
    [
        ("", "http://127.0.0.1:11434"),
        (":1234", "http://127.0.0.1:1234"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        ("::1", "http://[::1]:11434"),
        ("[::1]", "http://[::1]:11434"),
        ("[::]:8080", "http://[::1]:8080"),
        (' "gpu.invalid:81" ', "http://gpu.invalid:81"),
        ("'gpu.invalid'", "http://gpu.invalid:11434"),
        ("gpu.invalid/ollama/", "http://gpu.invalid:11434/ollama"),
        ("gpu.invalid:66000", "http://gpu.invalid:11434"),
        ("http://gpu.invalid", "http://gpu.invalid:80"),
        ("https://me:pw@gpu.invalid/v1", "https://me:pw@gpu.invalid:443"),
        ("ollama.com", "https://ollama.com:443"),
    ],
)
def test_ollama_host_is_read_as_ollama_reads_it(monkeypatch, setting, meant):
    monkeypatch.setenv("OLLAMA_HOST", setting)
    assert address() == meant


@pytest.mark.parametrize(
    "listing", [{"models": [{"id": "x"}]}, {"models": 7}, {"models": ["m"]}, {}, [], None, "<p>"]
)
def test_an_odd_model_list_is_an_error_with_a_next_step(server, listing):
    server.pages["/api/tags"] = Page(listing)
    with pytest.raises(JudgeError, match="Check that"):
        local_models()
    assert_error(judged("ollama:m"), "Check that")


def test_an_empty_model_list_or_one_odd_entry_is_no_error(server):
    server.models += [{"name": 7}, None]
    server.pages["/api/tags"] = Page({"models": server.models})
    assert local_models() == ["m", "n"]
    server.pages["/api/tags"] = Page({"models": None})
    assert local_models() == []


@pytest.mark.parametrize(
    "shown", [{"model_info": [1]}, {"model_info": {"a.context_length": "x"}}, {"capabilities": 1}]
)
def test_an_odd_description_of_a_model_is_an_error_with_a_next_step(server, shown):
    server.shown = shown
    assert_error(judged("ollama:m"), "OLLAMA_HOST")


@pytest.mark.parametrize("ending", ["", "/", "/chat/completions"])
def test_a_query_in_the_address_is_kept(server, monkeypatch, ending):
    monkeypatch.setenv(
        "JUDGEBOARD_OPENAI_URL", f"{server.url}/openai/deployments/d{ending}?api-version=2024-10-21"
    )
    monkeypatch.setenv("JUDGEBOARD_OPENAI_KEY", "secret\n")
    assert judged(SPECS["openai"], POLICY).outcome == "delivered"
    assert server.calls[0].path == "/openai/deployments/d/chat/completions?api-version=2024-10-21"
    assert server.calls[0].headers["api-key"] == "secret"


@pytest.mark.parametrize(
    "page", [Page("<h1>Forbidden</h1>", 403), Page({}, 401), Page("", 302), MAINTENANCE, Page([])]
)
def test_a_clinical_run_works_behind_a_gateway_that_passes_only_the_chat_route(server, score, page):
    server.pages = {"/api/tags": page, "/v1/models": page}
    run_pipeline("r", [0])
    assert score("r", judge=SPECS["openai"]).status == 0


def test_no_clinical_text_is_sent_while_a_failing_server_may_be_an_ollama(server, score):
    server.pages["/api/tags"] = Page({"error": "boom"}, 500)
    run_pipeline("r", [0])
    assert (score("r", judge=SPECS["openai"]).status, server.calls) == (3, [])


def test_a_cloud_alias_is_found_under_a_gateways_prefix(server, score, monkeypatch):
    monkeypatch.setenv("JUDGEBOARD_OPENAI_URL", f"{server.url}/ollama/v1")
    server.pages["/ollama/api/tags"] = Page(
        {"models": [{"name": "alias", "remote_host": "https://cloud.invalid"}]}
    )
    run_pipeline("r", [0])
    assert (score("r", judge="openai-compat:alias").status, server.calls) == (2, [])


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tls")
    request = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test "
        "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem"
    )
    subprocess.run(request.split(), cwd=folder, check=True, capture_output=True)
    return folder / "certificate.pem"


@pytest.fixture
def private_server(certificate, monkeypatch):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, certificate.with_name("key.pem"))
    started = ModelServer(tls)
    for name in ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"):
        monkeypatch.delenv(name, raising=False)
    for name, value in started.environment().items():
        monkeypatch.setenv(name, value)
    yield started
    started.stop()


@pytest.mark.parametrize("spec", SPECS.values())
def test_a_private_authority_is_trusted_once_it_is_named(spec, private_server, certificate, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert judged(spec, POLICY).outcome == "delivered"


@pytest.mark.parametrize("spec", SPECS.values())
def test_an_untrusted_certificate_is_named_as_the_cause(spec, private_server):
    assert_error(judged(spec), "SSL_CERT_FILE")
    assert private_server.paths == []


def test_a_missing_certificate_file_is_named(private_server, monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "absent.pem"))
    with pytest.raises(InputError, match=r"absent\.pem"):
        judged(SPECS["openai"])


@pytest.mark.parametrize("spec", [SPECS["ollama"], SPECS["openai"]])
def test_a_login_in_the_address_is_sent_and_never_shown(server, monkeypatch, spec):
    for name in ("OLLAMA_HOST", "JUDGEBOARD_OPENAI_URL"):
        monkeypatch.setenv(name, server.environment()[name].replace("//", "//me:p%40ss@"))
    server.script(Page("", 401))
    assert "p%40ss" not in judged(spec).evaluation.reason
    assert server.calls[0].headers["Authorization"] == "Basic bWU6cEBzcw=="


@pytest.mark.parametrize(
    "url", ["127.0.0.1:8000", "ftp://gpu.invalid:21", "http://", "http://a b", "http://a:x"]
)
def test_what_is_no_address_is_refused(url):
    with pytest.raises(InputError, match="must look like"):
        Server("x", url, "")


def test_a_connection_that_the_server_closed_while_idle_costs_no_try(server):
    client, accepted, accept = Server("x", server.url, ""), [], server.get_request
    server.get_request = lambda: accepted.append(accept()) or accepted[-1]
    assert client.call("/api/version")
    accepted[0][0].shutdown(socket.SHUT_RDWR)
    assert client.call("/api/version")
    assert len(accepted) == 2
