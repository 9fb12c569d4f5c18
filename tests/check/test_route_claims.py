import pytest

FRAMEWORKS = {
    "app.py": '@app.get("/NAME/{order_id}")\ndef show(order_id):\n    return find(order_id)\n',
    "urls.py": 'urlpatterns = [\n    path("NAME/<int:pk>/", show),\n]\n',
    "server.js": "router.get('/NAME/:id', show)\n",
    "main.go": 'package main\n\nfunc main() {\n\tmux.HandleFunc("GET /NAME/{id}", show)\n}\n',
    "main.rs": 'fn app() -> Router {\n    Router::new().route("/NAME/{id}", get(show))\n}\n',
    "config/routes.rb": 'get "/NAME/:id", to: "shop#show"\n',
    "Shop.java": 'class Shop {\n  @GetMapping("/NAME/{id}")\n  Order show() {}\n}\n',
}


@pytest.mark.parametrize("path", FRAMEWORKS)
def test_a_route_that_is_no_longer_served(repo, path):
    source = FRAMEWORKS[path]
    repo.commit({"README.md": "`GET /api/orders/:id`\n", path: source.replace("NAME", "orders")})
    assert repo.verdicts() == {}
    commit = repo.commit({path: source.replace("NAME", "purchases")})
    assert [(f["kind"], f["commit"]) for f in repo.findings()] == [("route", commit)]


def test_a_route_made_from_a_file_name(repo):
    repo.commit({"README.md": "`POST /api/orders`\n", "app/api/orders/route.ts": "export {}\n"})
    repo.commit({"app/api/orders/route.ts": None})
    assert repo.broken() == ["POST /api/orders"]


def test_a_route_split_into_a_prefix_is_not_broken(repo):
    repo.commit({"README.md": "`GET /orders/open`\n", "a.py": '@app.get("/orders/open")\n'})
    repo.commit({"a.py": 'router = Router(prefix="/orders")\n@router.get("/open")\n'})
    assert repo.broken() == []


def test_another_services_route_is_not_the_projects(repo):
    repo.commit({"README.md": "`GET /v1/charges`\n", "a.py": 'client.get("/v1/charges")\n'})
    repo.commit({"a.py": "x = 1\n"})
    assert repo.broken() == []


def test_a_route_in_prose_is_known_by_its_method(repo):
    source = '@app.get("/orders/open")\ndef a(): ...\n'
    repo.commit({"README.md": "- **GET /orders/open** - Lists them\n", "app.py": source})
    repo.commit({"app.py": source.replace("open", "pending")})
    assert repo.broken() == ["GET /orders/open"]
