import gzip
import http.client
import re
from importlib.util import find_spec
from urllib.parse import urlsplit

from judgeboard.cli.serve import SLOW_IMPORTS


def fetch(url, path, **headers):
    connection = http.client.HTTPConnection(urlsplit(url).netloc)
    connection.request("GET", path, headers=headers)
    return connection.getresponse()


def test_scripts_are_compressed_for_a_browser_that_asks(console):
    script = re.search(r'src="\.(/static/js/index[^"]+)"', fetch(console, "/").read().decode()).group(1)
    packed = fetch(console, script, **{"Accept-Encoding": "gzip"})
    assert packed.headers["Content-Security-Policy"]
    assert gzip.decompress(packed.read()) == fetch(console, script).read()


def test_every_module_loaded_ahead_still_exists():
    assert [name for name in SLOW_IMPORTS if not find_spec(name)] == []
