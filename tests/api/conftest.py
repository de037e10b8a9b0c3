import pytest
from support.fixtures import classes_of

import pyjava


@pytest.fixture(scope="module")
def vm():
    with pyjava.VM(classes_of("api/Sample")) as opened:
        yield opened


@pytest.fixture
def sample(vm):
    return vm.load_class("Sample")


@pytest.fixture
def new_vm():
    """new_vm(**settings) gives a VM of the test's own, with Sample on its class path."""
    opened = []

    def create(**settings):
        opened.append(pyjava.VM(classes_of("api/Sample"), **settings))
        return opened[-1]

    yield create
    for each in opened:
        each.close()
