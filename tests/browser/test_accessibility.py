"""axe on every page, in the light and the dark theme. On a phone, nothing juts out of the page or of its card."""

from testkit.served import Server
from testkit.support import CHECKOUT, missing
from treecreeper.app import create_app

AXE = CHECKOUT / "node_modules" / "axe-core" / "axe.min.js"
# Files and data, and pages that need more than ids. The test visits those by itself.
NO_PAGE = ("/api", "/static", "/health", "/link", "/chart", "/projects/<int:project_id>/agreement/examples")
QUERIES = {"search.page": "?q=pattern{H->X}&group=H.upos,X.upos", "releases.compare": "?old=1&new=1"}
QUERIES["conventions.sweep"] = "?layer=model"
# The bundled model cannot be removed.
REFUSED = ("/nowhere", "/projects/1/models/1/remove")
JUTTING = """() => [document.documentElement, ...document.querySelectorAll(".card")]
    .filter((box) => box.scrollWidth > box.clientWidth + 1 && getComputedStyle(box).overflowX === "visible")
    .map((box) => box.textContent.trim().slice(0, 40))"""


def too_wide_for_a_phone(page):
    screen = page.viewport_size
    page.set_viewport_size({"width": 360, "height": 640})
    found = page.evaluate(JUTTING)
    page.set_viewport_size(screen)
    return [f"{page.url} is too wide for a phone: {text}" for text in found]


def violations(page):
    page.wait_for_load_state("networkidle")
    page.evaluate(AXE.read_text(encoding="utf-8"))
    found = page.evaluate("axe.run({ resultTypes: ['violations'] })")["violations"]
    page.evaluate("document.documentElement.dataset.theme = 'dark'")
    found += page.evaluate("axe.run({ runOnly: ['color-contrast'], resultTypes: ['violations'] })")["violations"]
    return [f"{page.url} {each['id']}: {each['nodes'][0]['html'][:150]}" for each in found] + too_wide_for_a_phone(page)


def test_no_page_has_an_accessibility_violation(new_page, home, monkeypatch):
    if not AXE.exists():
        missing("needs axe-core; run npm install")
    monkeypatch.setenv("BROWSER", "true")
    with Server("demo") as demo:
        page = new_page()
        page.goto(f"{demo.address}/sign-in")
        found = violations(page)
        page.goto(demo.link())
        page.wait_for_url(f"{demo.address}/")
        for path, field, text, button, then in [
            ("import", "Or paste", "owls", "Preview", "Discard"),
            ("rewrites", "A pattern", "pattern { X [upos=ADJ] } commands { X.upos = X }", "Preview", "Apply"),
            ("releases", "Version", "1", "Make the release", "SHA-256"),
        ]:
            page.goto(f"{demo.address}/projects/1/{path}")
            page.get_by_label(field).fill(text)
            page.get_by_role("button", name=button).click()
            page.get_by_text(then).wait_for()
        routes = create_app(home).url_map
        paths = ["/nowhere", "/projects/1/agreement/examples?aspect=tag&one=NOUN&other=NOUN"]
        for rule in routes.iter_rules():
            if "GET" in rule.methods and "." not in rule.rule and not rule.rule.startswith(NO_PAGE):
                # The second batch is the preview. Only the first, which is published, can be taken back.
                batch = 1 if rule.endpoint == "imports.plan_take_back" else 2
                ids = {name: batch if name == "batch_id" else 1 for name in rule.arguments}
                paths.append(routes.bind("").build(rule.endpoint, ids, "GET") + QUERIES.get(rule.endpoint, ""))
        for path in paths:
            assert page.goto(demo.address + path).ok == (path not in REFUSED), path
            found += violations(page)
    assert len(paths) > 25
    assert not found, "\n".join(found)
