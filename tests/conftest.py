import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Gives each test its own settings and data directory."""
    monkeypatch.setenv("REFEREE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def start_session():
    """Returns a `SessionDriver` factory. Each session has seen its empty board, and is closed with the test."""
    from tests.referee.driver import SessionDriver

    drivers = []

    def create_driver(code=None, *, shows_board=True, **arguments):
        drivers.append(driver := SessionDriver(**arguments))
        if shows_board:
            driver.show_board()
        if code:
            driver.enter_option_code(code)
        return driver

    yield create_driver
    for driver in drivers:
        driver.close()
