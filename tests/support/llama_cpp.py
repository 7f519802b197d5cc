"""A real llama.cpp server on loopback."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import httpx2

from tests.support.processes import ROOT, find_ollama, free_port, serving, wait_until


def find_llama_server():
    """It has a prefix of its own, since its ggml libraries make Ollama's runner crash."""
    own = ROOT / ".tools" / "llama.cpp" / "bin"
    return shutil.which("llama-server", path=f"{own}{os.pathsep}{os.environ['PATH']}")


@contextmanager
def real_llama_cpp(folder, ollama_address, model):
    """Serves the GGUF file that Ollama made for `model`, as smol.gguf. Yields the address."""
    shown = subprocess.check_output(
        [find_ollama(), "show", "--modelfile", model],
        env=os.environ | {"OLLAMA_HOST": ollama_address},
        text=True,
    )
    [weights] = (line.removeprefix("FROM ") for line in shown.splitlines() if line.startswith("FROM "))
    (folder / "smol.gguf").symlink_to(weights)
    port = free_port()
    command = [find_llama_server(), "-m", folder / "smol.gguf", "--offline", "--ctx-size", "4096"]
    # One thread: several spin against each other on a busy machine.
    command += ["--host", "127.0.0.1", "--port", str(port), "--threads", "1", "--parallel", "1"]
    with serving(command, port, folder / "llama.log"):
        wait_until(lambda: httpx2.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success)
        yield f"http://127.0.0.1:{port}"
