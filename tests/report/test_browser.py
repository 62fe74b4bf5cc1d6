import os
import shutil
from dataclasses import replace

import numpy as np
import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from webs import survey_of

from pgmpy_ldbn import write_report

BROWSER = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
DRIVER = shutil.which("chromedriver")
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage"
)

pytestmark = pytest.mark.skipif(
    not (BROWSER and DRIVER), reason="needs Chromium and chromedriver on PATH"
)


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = BROWSER
    options.arguments.extend(FLAGS.split())
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(DRIVER)) as driver:
        yield driver


def show(browser, folder, model, **options):
    write_report(model, folder / "report.html", **options)
    browser.get((folder / "report.html").as_uri())


def column(browser, table, number):
    cells = browser.find_elements(By.CSS_SELECTOR, f".{table} td:nth-child({number})")
    return [cell.get_attribute("textContent").strip() for cell in cells]


def click(browser, table, number):
    browser.find_element(By.CSS_SELECTOR, f".{table} th:nth-child({number}) button").click()


def test_a_click_sorts_and_another_reverses(browser, learned, tmp_path):
    model = learned.copy()
    chances = np.random.default_rng(0).random(model.learning_.probability.shape)
    model.learning_ = replace(model.learning_, probability=chances)
    show(browser, tmp_path, model)
    edges = model.labeled_edges()
    click(browser, "edges", 5)
    assert column(browser, "edges", 1) == edges["source"].tolist()[::-1]
    click(browser, "edges", 3)
    assert column(browser, "edges", 3) == sorted(edges["target"])
    click(browser, "edges", 3)
    assert column(browser, "edges", 3) == sorted(edges["target"], reverse=True)
    click(browser, "effects", 3)
    slopes = list(map(float, column(browser, "effects", 3)))
    assert slopes == sorted(slopes)


def test_hostile_names_stay_text(browser, awkward, tmp_path):
    command = f"ldbn learn </pre>{awkward.variables[0]}"
    show(browser, tmp_path, awkward, data=survey_of(awkward, 2, 4), command=command)
    click(browser, "edges", 1)
    assert {*column(browser, "edges", 1), *column(browser, "edges", 3)} == set(awkward.variables)
    assert browser.find_element(By.TAG_NAME, "pre").text == command
    assert browser.title != "ran"
    assert len(browser.find_elements(By.TAG_NAME, "script")) == 1
    images = browser.find_elements(By.TAG_NAME, "img")
    assert [image.get_property("naturalWidth") > 0 for image in images] == [True, True]
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
