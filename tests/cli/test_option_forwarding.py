"""Every command passes each option that it declares to the Python API.

Each test calls a command's function with a distinct value for every parameter, while the API is
mocked, and checks which API parameter receives each value.
"""

import inspect
from unittest import mock

import pytest

import hanvec
from hanvec.cli.app import app

COMMAND_FUNCTIONS = {
    command.name or command.callback.__name__: command.callback
    for command in app.registered_commands
}
# The public function of each command, where the names differ.
API_FUNCTION_NAMES = {
    "expand": "expand_query",
    "import": "import_vectors",
    "terms": "discover_terms",
}
# The API parameter of each command parameter, where the names differ.
API_PARAMETER_NAMES = {("info", "source"): "path", ("serve", "allow_host"): "allow_hosts"}
# These commands make several API calls, and have separate tests. Any other command, including a
# new one, is covered by test_command_forwards_every_option.
QUERY_COMMANDS = {"analogy", "char", "demo", "similar", "similarity"}


class ApiCalledError(Exception):
    """Ends a command at its API call, so that the mock needs no realistic result."""


@pytest.fixture(autouse=True)
def mock_console_progress():
    """Keep ConsoleProgress from changing the level of this process's hanvec logger."""
    with mock.patch("hanvec.cli.progress.ConsoleProgress"):
        yield


def build_arguments(command_name, **overrides):
    """Return `overrides`, and a sentinel for each other parameter of the command."""
    parameters = inspect.signature(COMMAND_FUNCTIONS[command_name]).parameters
    return {name: overrides.get(name, getattr(mock.sentinel, name)) for name in parameters}


def assert_every_option_is_used(arguments, calls):
    """Assert that each sentinel in `arguments`, except the output format, occurs in `calls`."""
    passed_values = [value for call in calls for value in (*call.args, *call.kwargs.values())]
    for name, value in arguments.items():
        if name != "as_json" and value is getattr(mock.sentinel, name):
            assert value in passed_values, f"{name} is not passed to the API"


@pytest.mark.parametrize("command_name", sorted(COMMAND_FUNCTIONS.keys() - QUERY_COMMANDS))
def test_command_forwards_every_option(command_name):
    function_name = API_FUNCTION_NAMES.get(command_name, command_name)
    signature = inspect.signature(getattr(hanvec, function_name))
    # The commands unpack these two parameters.
    arguments = build_arguments(command_name, sources=("a", "b"), hownet=("glossary", "sememes"))
    with (
        mock.patch.object(hanvec, function_name, side_effect=ApiCalledError) as api_function,
        mock.patch.object(hanvec, "HowNet", side_effect=lambda *paths: paths),
        pytest.raises(ApiCalledError),
    ):
        COMMAND_FUNCTIONS[command_name](**arguments)

    call = api_function.call_args
    received = signature.bind(*call.args, **call.kwargs).arguments | call.kwargs
    for name, value in arguments.items():
        if name != "as_json":
            api_name = API_PARAMETER_NAMES.get((command_name, name), name)
            assert received.get(api_name) == value, f"{name} is not passed to {function_name}"


def test_similar_forwards_every_option():
    arguments = build_arguments("similar", queries=[], explain=False)
    with mock.patch.object(hanvec, "load") as load, mock.patch.object(hanvec, "plot") as plot:
        COMMAND_FUNCTIONS["similar"](**arguments)
    search_options = {
        "topn": arguments["count"],
        "kind": arguments["kind"],
        "query_kind": arguments["query_kind"],
    }
    load.assert_called_once_with(arguments["source"], review=arguments["review"])
    load.return_value.most_similar_each.assert_called_once_with([], **search_options)
    plot.assert_called_once_with(load.return_value, [], arguments["plot"], **search_options)
    assert_every_option_is_used(arguments, [*load.mock_calls, *plot.mock_calls])


def test_similarity_forwards_every_option():
    arguments = build_arguments("similarity", words=["医生", "护士"], pairs=None)
    with mock.patch.object(hanvec, "load") as load:
        load.return_value.similarity.return_value = 0.5
        COMMAND_FUNCTIONS["similarity"](**arguments)
    load.assert_called_once_with(arguments["source"], review=arguments["review"])
    load.return_value.similarity.assert_called_once_with("医生", "护士")
    assert_every_option_is_used(arguments, load.mock_calls)


def test_analogy_forwards_every_option():
    arguments = build_arguments("analogy", as_json=False)
    with mock.patch.object(hanvec, "Model") as model_class:
        COMMAND_FUNCTIONS["analogy"](**arguments)
    model_class.load.return_value.analogy.assert_called_once_with(
        arguments["a"], arguments["b"], arguments["c"], arguments["count"]
    )
    assert_every_option_is_used(arguments, model_class.mock_calls)


def test_char_forwards_every_option():
    arguments = build_arguments("char", text=["河 病", "照"])
    with mock.patch.object(hanvec, "character", return_value=None) as character:
        COMMAND_FUNCTIONS["char"](**arguments)
    assert character.mock_calls == [mock.call("河"), mock.call("病"), mock.call("照")]
    assert_every_option_is_used(arguments, character.mock_calls)
