"""What the service hands to a browser that has no key yet."""

import httpx

from jointwise.api import workbench


def test_the_files_are_open_under_a_policy_that_allows_no_other_host_or_inline_script(service):
    with httpx.Client(base_url=service.url, trust_env=False) as stranger:
        page, module, plotly = (stranger.get(path) for path in ("/", "/web/main.js", "/web/plotly.min.js"))
        assert stranger.get("/web/main.js", headers={"If-None-Match": module.headers["ETag"]}).status_code == 304
        assert stranger.get("/web/absent.js").status_code == 404
    policy = page.headers["Content-Security-Policy"].split("; ")
    assert {"default-src 'none'", "script-src 'self'", "connect-src 'self'", "frame-ancestors 'none'"} <= set(policy)
    assert module.headers["Content-Type"].startswith("text/javascript")
    assert "plotly.js" in plotly.text[:100] and "max-age" in plotly.headers["Cache-Control"]


def test_no_module_turns_text_into_markup():
    modules = {path.name: path.read_text("utf-8") for path in workbench.PAGES.rglob("*.js")}
    sinks = ("innerHTML", "outerHTML", "insertAdjacentHTML", "document.write")
    assert "main.js" in modules
    assert [name for name, source in modules.items() if any(sink in source for sink in sinks)] == []
