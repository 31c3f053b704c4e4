import pytest
from playwright.sync_api import sync_playwright

from dgpcourse.site import build_site
from tests.browser.lab import QUIET_FLAGS, ROOT


@pytest.mark.slow
def test_every_page_fits_a_phone_and_asks_the_network_for_nothing(chromium, tmp_path):
    build_site(ROOT, tmp_path)
    requests, too_wide = [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET_FLAGS)
        page = browser.new_page(viewport={"width": 375, "height": 720}, offline=True)
        page.on("request", lambda request: requests.append(request.url))
        for path in sorted(tmp_path.rglob("*.html")):
            page.goto(path.as_uri())
            page.locator("details").evaluate_all("all => all.forEach(one => one.open = true)")
            if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
                too_wide.append(str(path.relative_to(tmp_path)))
    assert too_wide == []
    assert {url.split(":")[0] for url in requests} == {"file"}
