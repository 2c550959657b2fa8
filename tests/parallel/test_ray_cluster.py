"""Connection errors, and the isolation of a local Ray cluster."""

import os
import socket
import subprocess
import time
from contextlib import suppress
from importlib.util import find_spec

import psutil
import pytest

import hanvec
from hanvec.parallel.ray_cluster import restrict_to_loopback

from helpers.cli import build_command, run_cli
from helpers.markers import skip_unless
from helpers.topics import assert_neighbours_share_topic

pytestmark = skip_unless(find_spec("ray"), "Ray")

LOOPBACK_ADDRESSES = {"127.0.0.1", "::ffff:127.0.0.1", "::1"}


def test_loopback_restriction_applies_to_an_imported_ray_and_is_reverted(monkeypatch):
    # This reads Ray's configuration only, and starts no cluster.
    from ray._private import ray_constants
    from ray._private.accelerators import TPUAcceleratorManager
    from ray._private.node import Node

    monkeypatch.setattr(ray_constants, "ENABLE_RAY_CLUSTER", True)
    monkeypatch.setenv("RAY_AUTH_MODE", "disabled")
    original_environment = dict(os.environ)
    original_method = Node.start_api_server
    with restrict_to_loopback():
        assert ray_constants.ENABLE_RAY_CLUSTER is False
        assert Node.start_api_server is not original_method
        assert TPUAcceleratorManager.get_current_process_visible_accelerator_ids() == []
        assert os.environ["RAY_AUTH_MODE"] == "token"
        assert len(os.environ["RAY_AUTH_TOKEN"]) == 64
    assert ray_constants.ENABLE_RAY_CLUSTER is True
    assert Node.start_api_server is original_method
    assert os.environ == original_environment


@pytest.mark.parametrize("is_listening", [False, True], ids=["closed port", "non-Ray server"])
def test_address_without_a_cluster_gives_a_one_line_error(corpus_file, tmp_path, is_listening):
    output_directory = tmp_path / "corpus"
    with socket.socket() as server_socket:
        server_socket.bind(("127.0.0.1", 0))
        if is_listening:
            server_socket.listen()
        address = f"127.0.0.1:{server_socket.getsockname()[1]}"
        with restrict_to_loopback():
            process = run_cli(
                "prepare", corpus_file, "-o", output_directory, "--ray", address, timeout=60
            )
    last_line = process.stderr.splitlines()[-1]  # Ray's own warnings may precede it
    assert process.returncode == 1
    assert last_line.startswith("error: ") and address in last_line
    assert not output_directory.exists()


def test_local_cluster_uses_only_loopback_and_exits_with_the_command(corpus_file, tmp_path):
    output_directory = tmp_path / "model"
    arguments = ["train", corpus_file, "-o", output_directory, "--ray", "local"]
    arguments += ["--dim", 24, "--sample", 0, "--epochs", 12]
    child_processes = set()
    command_lines = set()
    ip_addresses = set()
    with psutil.Popen(build_command(*arguments), stderr=subprocess.PIPE, text=True) as driver:
        while driver.poll() is None:
            with suppress(psutil.Error):
                for process in driver.children(recursive=True):
                    child_processes.add(process)
                    command_lines.add(" ".join(process.cmdline()))
                    for connection in process.net_connections():
                        endpoints = (connection.laddr, connection.raddr)
                        ip_addresses.update(endpoint.ip for endpoint in endpoints if endpoint)
            time.sleep(0.3)
        assert "2 workers" in driver.stderr.read()
    assert_neighbours_share_topic(hanvec.load(output_directory))
    assert ip_addresses and ip_addresses <= LOOPBACK_ADDRESSES
    assert not any("dashboard/dashboard.py" in command_line for command_line in command_lines)
    _, remaining_processes = psutil.wait_procs(child_processes, timeout=20)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in remaining_processes)
