"""The static report."""

import re
from collections import Counter
from urllib.parse import unquote

import pytest

from arena.base.errors import BadInput
from arena.store import matches
from arena.store.home import Home
from arena.web.folder import write_report
from tests.played import SECRET_LOG, division, play


def write(site, folder, replays):
    with Home(site.home) as home:
        write_report(home.path, "spring", folder, replays)
        return [matches.get(home, int(path.stem)) for path in folder.glob("matches/*.html")]


@pytest.mark.parametrize("replays", [0, 7, 1000])
def test_every_link_of_a_report_leads_to_one_of_its_files(site, tmp_path, replays):
    write(site, tmp_path, replays)
    links = []
    for page in tmp_path.rglob("*.html"):
        text = page.read_text()
        assert SECRET_LOG not in text
        links += [page.parent / unquote(link) for link in re.findall(r'(?:href|src)="([^"#?]+)', text)]
    assert links
    assert [link for link in links if not link.is_file()] == []


def test_the_replays_are_a_bounded_sample_of_whole_deals_with_a_forfeit(site, tmp_path):
    sample = write(site, tmp_path, 20)
    assert 18 <= len(sample) <= 20
    deals = Counter((match.table_id, match.deal_number, match.division.seats) for match in sample)
    assert all(count == seats for (_, _, seats), count in deals.items())
    assert {match.division.game for match in sample} == {"down-under", "crazy-eights"}
    assert any(match.record.faults for match in sample)


def test_a_report_replaces_only_its_own_pages(site, tmp_path):
    write(site, tmp_path / "site", 10)
    (tmp_path / "site" / "CNAME").write_text("club.example")
    assert write(site, tmp_path / "site", 0) == []
    assert (tmp_path / "site" / "CNAME").exists()
    with pytest.raises(BadInput, match="not an earlier report"):
        write(site, tmp_path, 0)


def test_a_cited_match_outside_the_sample_links_to_no_missing_replay(tmp_path):
    with Home(tmp_path / "home") as home:
        play(
            home,
            "cup",
            ["plain", "bold", "clumsy", "broken"],
            [division("down-under")],
            kind="knockout",
            out_after=2,
        )
    write_report(home.path, "cup", tmp_path / "site", 1)
    pages = {page: page.read_text() for page in (tmp_path / "site").rglob("*.html")}
    links = [page.parent / link for page in pages for link in re.findall(r'href="([^"#?]+)', pages[page])]
    assert [link for link in links if not link.is_file()] == []
    index = pages[tmp_path / "site" / "index.html"]
    assert re.search(r'#forfeit=\d">Watch it', index)
    assert re.search(r'\.html\?against=\w+#matches">its matches', index)
    assert not any(re.search(r'href="[./]*play', text) for text in pages.values())
