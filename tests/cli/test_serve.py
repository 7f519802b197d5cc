import gzip
import http.client
import re
from urllib.parse import urlsplit


def fetch(url, path, **headers):
    connection = http.client.HTTPConnection(urlsplit(url).netloc)
    connection.request("GET", path, headers=headers)
    return connection.getresponse()


def test_scripts_are_compressed_for_a_browser_that_asks(console):
    script = re.search(r'src="\.(/static/js/index[^"]+)"', fetch(console, "/").read().decode()).group(1)
    packed = fetch(console, script, **{"Accept-Encoding": "gzip"})
    assert packed.headers["Content-Security-Policy"]
    assert gzip.decompress(packed.read()) == fetch(console, script).read()
