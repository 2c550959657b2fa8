"""A real OpenSearch server on loopback, and a minimal client for it."""

import atexit
import json
import os
import re
import shutil
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from uuid import uuid4

import httpx

from helpers.markers import skip_unless
from helpers.servers import SERVER_PREFIX, find_free_port, run_process

RUNNING_SERVER_URL = os.environ.get("HANVEC_OPENSEARCH_URL")
"""If set, the tests use this local server, which saves its start-up time in repeated runs."""

_SMARTCN_JAR_PATH = next(Path("/usr/share/java").glob("lucene-analyzers-smartcn-8*.jar"), None)

requires_opensearch = skip_unless(
    RUNNING_SERVER_URL or (_SMARTCN_JAR_PATH and (SERVER_PREFIX / "bin/opensearch").exists()),
    "OpenSearch (make conda-packages) and Debian's liblucene8-java",
)

# The server needs these modules only, and starts faster without the others.
_MODULE_NAMES = {"analysis-common", "lang-mustache", "lang-painless", "reindex", "transport-netty4"}
_JAVA_OPTIONS = "-Xms512m -Xmx512m -XX:TieredStopAtLevel=1"


class OpenSearch:
    """A client of the server at `url`, which reads analysis files from `config_directory`."""

    def __init__(self, url):
        self.url = url
        self._client = httpx.Client(base_url=url, timeout=120, trust_env=False)
        (node,) = self.request("GET", "/_nodes/settings")["nodes"].values()
        self.config_directory = Path(node["settings"]["path"]["home"]) / "config"

    def request(self, method, path, body=None):
        """Send `body` as JSON, or a list as NDJSON, and return the parsed response.

        Raises RuntimeError with the server's message if the status is not 2xx.
        """
        documents = body if isinstance(body, list) else [] if body is None else [body]
        response = self._client.request(
            method,
            path,
            content="".join(f"{json.dumps(document)}\n" for document in documents),
            headers={"Content-Type": "application/json"},
        )
        if not response.is_success:
            raise RuntimeError(f"{method} {path}: {response.status_code} {response.text}")
        return response.json()

    @contextmanager
    def create_index(self, definition, texts=(), field="text"):
        """Yield the name of a temporary index whose document i has `texts[i]` in `field`.

        `definition` is the body of the index creation request.
        """
        index_name = f"test-{uuid4().hex}"
        self.request("PUT", f"/{index_name}", definition)
        try:
            lines = []
            for document_id, text in enumerate(texts):
                lines += [{"index": {"_id": document_id}}, {field: text}]
            for start in range(0, len(lines), 10_000):
                batch = lines[start : start + 10_000]
                assert not self.request("POST", f"/{index_name}/_bulk", batch)["errors"]
            self.request("POST", f"/{index_name}/_refresh")
            yield index_name
        finally:
            self.request("DELETE", f"/{index_name}")

    def search(self, index_name, queries, size=10_000):
        """Return, for each query DSL object, the top `size` scores by integer document id."""
        results = []
        for start in range(0, len(queries), 50):
            lines = []
            for query in queries[start : start + 50]:
                lines += [{}, {"query": query, "size": size, "_source": False}]
            for response in self.request("POST", f"/{index_name}/_msearch", lines)["responses"]:
                assert "error" not in response, response["error"]
                results.append({int(hit["_id"]): hit["_score"] for hit in response["hits"]["hits"]})
        return results


def _build_smartcn_plugin(home, plugin_directory):
    """Compile SmartcnPlugin.java against the server at `home`, and package it with Debian's jar."""
    plugin_directory.mkdir(parents=True)
    shutil.copy(_SMARTCN_JAR_PATH, plugin_directory)
    source_path = Path(__file__).with_name("SmartcnPlugin.java")
    class_path = f"{home}/lib/*:{_SMARTCN_JAR_PATH}"
    jdk_directory = SERVER_PREFIX / "lib/jvm/bin"
    for command in (
        [jdk_directory / "javac", "-proc:none", "-cp", class_path, "-d", ".", source_path],
        [jdk_directory / "jar", "cf", "plugin.jar", "SmartcnPlugin.class"],
    ):
        subprocess.run(command, cwd=plugin_directory, check=True)
    # The server loads only plugins of its own version, which its modules also declare.
    descriptor = (home / "modules/analysis-common/plugin-descriptor.properties").read_text()
    versions = re.findall(r"^(?:opensearch\.|java\.)?version=.*", descriptor, re.MULTILINE)
    properties = ["name=smartcn", "description=smartcn", "classname=SmartcnPlugin", *versions]
    (plugin_directory / "plugin-descriptor.properties").write_text("\n".join(properties))


def _install_server(directory):
    """Copy the server and its JDK to `directory`, where an unprivileged user can read them."""
    home = directory / "opensearch"
    shutil.copytree(SERVER_PREFIX / "libexec/opensearch", home)
    shutil.copytree(SERVER_PREFIX / "lib/jvm", directory / "jvm")
    for module_directory in (home / "modules").iterdir():
        if module_directory.name not in _MODULE_NAMES:
            shutil.rmtree(module_directory)
    _build_smartcn_plugin(home, home / "plugins/smartcn")
    return home


@contextmanager
def run_opensearch(plugin_directories=()):
    """Start a single-node server with the unpacked plugins, and yield its client."""
    with tempfile.TemporaryDirectory(prefix="opensearch-") as directory_name:
        directory = Path(directory_name)
        home = _install_server(directory)
        for plugin_directory in plugin_directories:
            shutil.copytree(plugin_directory, home / "plugins" / plugin_directory.name)
        # OpenSearch refuses to run as root.
        user = "nobody" if os.geteuid() == 0 else None
        if user:
            subprocess.run(["chown", "-R", user, directory], check=True)
        port = find_free_port()
        settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": port,
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        command = [
            home / "bin/opensearch",
            *(f"-E{key}={value}" for key, value in settings.items()),
        ]
        environment = {
            "PATH": os.defpath,
            "OPENSEARCH_JAVA_HOME": str(directory / "jvm"),
            "OPENSEARCH_JAVA_OPTS": _JAVA_OPTIONS,
            "OPENSEARCH_TMPDIR": directory_name,
        }
        url = f"http://127.0.0.1:{port}"
        with run_process(command, f"{url}/_cluster/health", cwd=home, env=environment, user=user):
            yield OpenSearch(url)


@cache
def get_opensearch():
    """Return the client of a server that starts on the first call, and stops at process exit."""
    if RUNNING_SERVER_URL:
        return OpenSearch(RUNNING_SERVER_URL)
    exit_stack = ExitStack()
    atexit.register(exit_stack.close)
    return exit_stack.enter_context(run_opensearch())
