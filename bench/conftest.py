import pytest


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="tiny inputs: checks that all still runs")


@pytest.fixture(scope="session")
def quick(request):
    return request.config.getoption("--quick")
