from pathlib import Path

import pytest

import brook


@pytest.fixture(scope="session")
def k():
    return brook.load(Path(__file__).with_name("kernels.br"))
