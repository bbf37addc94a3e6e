import json
import os
import shutil
from pathlib import Path

import pytest

RESULTS = Path(__file__).parents[2] / "docs/results"


@pytest.fixture
def stored(tmp_path):
    """Copies some of the manual's tables to a folder, with `columns` set in each of their rows."""

    def copy(*names, **columns):
        (folder := tmp_path / "tables of mine").mkdir(exist_ok=True)
        for name in names:
            table = json.loads((RESULTS / f"{name}.json").read_text(encoding="utf-8"))
            table["rows"] = [row | columns for row in table["rows"]]
            (folder / f"{name}.json").write_text(json.dumps(table), encoding="utf-8")
        return folder

    return copy


@pytest.fixture(scope="session")
def browser():
    """Headless Chromium, in which no host name resolves."""
    from selenium import webdriver
    from selenium.common import NoSuchDriverException

    os.environ["SE_AVOID_STATS"] = "true"
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    flags = ["--headless=new", "--disable-background-networking", "--disable-dev-shm-usage"]
    flags += ["--host-resolver-rules=MAP * ~NOTFOUND", *["--no-sandbox"] * (os.geteuid() == 0)]
    for flag in flags:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    try:
        driver = webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))
    except NoSuchDriverException:
        pytest.skip("there is no Chromium, and Selenium could not download one")
    yield driver
    driver.quit()
