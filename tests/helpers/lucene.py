"""Solr field types, run through the Lucene factories that Solr would load for them."""

import re
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from urllib.parse import quote

from helpers.markers import skip_unless

LUCENE_JARS = [
    path
    for module in ("core", "analyzers-common", "analyzers-smartcn")
    for path in Path("/usr/share/java").glob(f"lucene-{module}-8*.jar")
]

requires_lucene = skip_unless(
    LUCENE_JARS and shutil.which("javac"), "Debian's liblucene8-java and a JDK"
)

# The packages in which Solr finds the classes that it abbreviates as solr.NAME.
_PACKAGE_BY_TOKENIZER = {
    "solr.StandardTokenizerFactory": "standard",
    "solr.WhitespaceTokenizerFactory": "core",
    "solr.HMMChineseTokenizerFactory": "cn.smart",
}


@cache
def _compile_program():
    """Return the temporary directory of SearchFields.class, which is deleted at process exit."""
    directory = tempfile.TemporaryDirectory()
    source_path = Path(__file__).with_name("SearchFields.java")
    class_path = ":".join(map(str, LUCENE_JARS))
    subprocess.run(["javac", "-cp", class_path, "-d", directory.name, source_path], check=True)
    return directory


def _describe_component(component):
    """Return the service name of the factory of `component`, then its keys and values."""
    parameters = dict(component)
    pattern = r"solr\.(\w+?)(TokenFilter|CharFilter|Filter|Tokenizer)Factory"
    name = re.fullmatch(pattern, parameters.pop("class"))[1]
    if tokenizer := parameters.get("tokenizerFactory"):
        package = f"org.apache.lucene.analysis.{_PACKAGE_BY_TOKENIZER[tokenizer]}"
        parameters["tokenizerFactory"] = tokenizer.replace("solr", package, 1)
    return [name, *(item for pair in parameters.items() for item in pair)]


class SolrCore:
    """The fields that Schema API `requests` define, with their files in `config_directory`."""

    def __init__(self, config_directory, *requests):
        self._config_directory = config_directory
        self._field_types = {}
        self._type_by_field = {}
        for request in requests:
            for field_type in request.get("add-field-type", request.get("replace-field-type")):
                self._field_types[field_type["name"]] = field_type
            for field in request.get("add-field", []):
                self._type_by_field[field["name"]] = field["type"]

    def _run_commands(self, commands):
        setup_commands = []
        for field, type_name in self._type_by_field.items():
            for phase in ("index", "query"):
                analyzer = self._field_types[type_name][f"{phase}Analyzer"]
                setup_commands += [
                    [kind, phase, field, *_describe_component(component)]
                    for kind, components in (
                        ("charFilter", analyzer.get("charFilters", [])),
                        ("tokenizer", [analyzer["tokenizer"]]),
                        ("filter", analyzer["filters"]),
                    )
                    for component in components
                ]
        class_path = ":".join([_compile_program().name, *map(str, LUCENE_JARS)])
        options = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", class_path]
        stdout = subprocess.check_output(
            ["java", *options, "SearchFields", self._config_directory],
            input="\n".join("\t".join(map(quote, values)) for values in setup_commands + commands),
            encoding="utf-8",
        )
        return [line.split() for line in stdout.splitlines()]

    def analyze(self, field, texts):
        """Return the tokens of each of `texts` as a query on `field`."""
        return self._run_commands([["analyze", field, text] for text in texts])

    def search(self, documents, requests):
        """Index `documents`, and return the scores by document index for each request.

        A request is a query, the operator "and" or "or", and a list of fields.
        """
        commands = [["document", text] for text in documents]
        commands += [
            ["search", {"and": "MUST", "or": "SHOULD"}[operator], query, *fields]
            for query, operator, fields in requests
        ]
        return [
            {int(index): float(score) for index, score in (hit.split(":") for hit in hits)}
            for hits in self._run_commands(commands)
        ]
