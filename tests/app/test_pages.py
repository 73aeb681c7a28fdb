import html
import io
import re
import zipfile

import pytest

from testkit.support import case, case_text
from treecreeper.annotator.demo import ensure_demo


@pytest.fixture
def lead(client_of, team):
    return client_of(team.lead.user)


def test_every_link_and_picture_of_the_demo_works(client_of, db):
    user = ensure_demo(db)
    db.commit()
    client, waiting, seen = client_of(user), ["/"], set()
    while waiting:
        reply = client.get(address := waiting.pop())
        assert reply.status_code == 200, address
        for found in re.findall(r'(?:href|src)="(/[^"]*)', reply.text) if reply.mimetype == "text/html" else []:
            # One link of each shape.
            if (shape := re.sub(r"\d+|=[^&]*", "", found)) not in seen:
                seen.add(shape)
                waiting.append(html.unescape(found))
    assert len(seen) > 30
    assert "model-labelled" in client.get("/projects/1").text
    assert client.get("/projects/1/agreement/report.json").json["las"] < 100


def test_text_stays_text(lead, team):
    for name in ("<i>a", "b"):
        team.load(case_text("14").replace("VERB", "<u>" if name == "b" else "VERB"), name="<i>.conllu", layer=name)
    pages = ["", "/tweets", "/tweets/1", "/import", "/people", "/settings", "/agreement", "/agreement/report.html"]
    for page in [*pages, "/agreement/examples?aspect=tag&one=VERB&other=<u>"]:
        reply = lead.get(f"/projects/1{page}")
        assert reply.status_code == 200
        assert not re.search("<b>plums|<i>|<u>", reply.text), page
    assert "i &lt;3 &lt;b&gt;plums&lt;/b&gt; &amp;amp; figs &gt;_&lt;" in lead.get("/projects/1/tweets").text


def test_the_saved_report_needs_no_server(lead, team):
    for name in "ab":
        team.load(case(f"21_agreement_{name}"), layer=name)
    page = lead.get("/projects/1/agreement/report.html").text
    assert "72.73" in page
    assert {address[:5] for address in re.findall(r'(?:href|src)="([^"]*)', page)} == {"data:"}


def test_no_overlap_is_said_in_words(lead):
    assert "no agreement to report" in lead.get("/projects/1/agreement").text


def test_a_bad_upload_shows_every_bad_line(lead):
    reply = lead.post("/projects/1/import", data={"files": (io.BytesIO(case("17").read_bytes()), "bad.conllu")})
    assert (reply.status_code, re.findall(r"line (\d+):", reply.text)) == (400, ["8", "13", "18"])


def test_the_zip_holds_the_three_splits(lead, team):
    team.load(case("22"), split="dev")
    archive = zipfile.ZipFile(io.BytesIO(lead.get("/projects/1/export/trees.zip").data))
    contents = {name: archive.read(name).decode() for name in archive.namelist()}
    assert contents == {f"en_birds-ud-{s}.conllu": case_text("22") * (s == "dev") for s in ("train", "dev", "test")}


@pytest.mark.parametrize("query", ["batch=99999999999999999999", "after=nan", "status=odd", "text=%00", "person=-1"])
def test_a_bad_query_is_explained(lead, query):
    assert "is not valid" in lead.get(f"/projects/1/tweets?{query}").text


def test_the_list_pages_both_ways(lead, team):
    team.load([f"post {number}." for number in range(120)])
    second = lead.get("/projects/1/tweets?after=50").text
    assert re.findall(r"post (\d+)\.", second) == [str(number) for number in range(50, 100)]
    assert "post 0." in lead.get(re.search(r'href="([^"]*before=[^"]*)', second)[1]).text
