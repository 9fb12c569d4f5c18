"""Two companies whose requests take turns on the server connections of one PgBouncer."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from databases import needs_server, new_database
from handbooks import REFUNDS, Team
from servers import serving

COMPANIES = ("acme", "globex")


@needs_server
@pytest.mark.parametrize("pool_size", [1, 2])
def test_a_token_gets_only_its_own_companys_documents(pool_size, tmp_path, monkeypatch):
    with new_database(monkeypatch, pool_size):
        for company in COMPANIES:
            monkeypatch.setenv("TRUELORE_COMPANY", company)
            team = Team(tmp_path / company)
            team.release({"refunds.md": f"{REFUNDS}\nAsk {company} about refunds.\n"})
        with serving(team) as server, ThreadPoolExecutor(4) as threads:
            tokens = {name: server.new_token("--company", name) for name in (*COMPANIES, "new")}

            def named_to(company):
                found = server.call("/search", tokens[company], query="refunds")["hits"]
                page = server.post(
                    "/read", tokens[company], json={"address": "handbook/refunds.md"}
                )
                return [
                    [name for name in COMPANIES if name in text] for text in (str(found), page.text)
                ]

            turns = list(tokens) * 5
            expected = [[[name]] * 2 if name in COMPANIES else [[], []] for name in turns]
            assert list(map(named_to, turns)) == expected
            assert list(threads.map(named_to, turns)) == expected
