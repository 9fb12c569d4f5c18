"""A small project, changes that make its manual false, and changes that do not."""

import re

CLIENT = """import time

TIMEOUT_SECONDS = 30
MAX_ATTEMPTS = 3


class Client:
    def __init__(self, token, base_url):
        self.token = token
        self.base_url = base_url

    def request(self, path):
        if self.token.is_expired():
            self.token.refresh()
        for attempt in range(MAX_ATTEMPTS):
            response = self._send(path)
            if response.ok:
                return response
            time.sleep(2**attempt)
        raise ConnectionError(path)

    def _send(self, path):
        return self.token.session.get(self.base_url + path, timeout=TIMEOUT_SECONDS)
"""
EXPORT = """import csv


def export_orders(orders, file):
    writer = csv.writer(file, delimiter=";")
    for order in sorted(orders, key=lambda order: order.date):
        if order.is_cancelled:
            continue
        writer.writerow([order.id, order.total])
"""
UPLOAD = """export function upload(file: Blob, kind: string) {
  if (kind === "webp") {
    throw new Error("webp images are not supported");
  }
  return store(file, kind);
}
"""
MATHS = "def clamp(value, low, high):\n    return max(low, min(value, high))\n"
PROJECT = {
    "shop/client.py": CLIENT,
    "shop/export.py": EXPORT,
    "shop/maths.py": MATHS,
    "web/upload.ts": UPLOAD,
    "tests/test_client.py": "def test_request(client):\n    assert client.request('/').ok\n",
    "README.md": "# Shop\n\nA small shop. Run the tests before you commit.\n",
    "docs/client.md": "# The client\n\n## Signing in\n\n"
    "The client refreshes an expired token itself, so callers never see a 401.\n\n"
    "## Failures\n\nA failed request is attempted three times, with a growing pause.\n",
    "docs/exports.md": "# Exports\n\nOrders are exported oldest first. "
    "Cancelled orders are left out of the export.\n",
    "docs/images.md": "# Images\n\nYou can upload PNG and JPEG. WebP images are not supported.\n",
    "docs/staging.md": "# Staging\n\nThe staging cluster is called heron. It is wiped weekly.\n",
    "CHANGELOG.md": "# Changelog\n\n## 1.0\n\nThe client refreshes an expired token itself.\n",
}
NO_REFRESH = {
    "shop/client.py": CLIENT.replace("self.token.refresh()", 'raise PermissionError("sign in")')
}
# Each change, with the document and the line that it makes false.
HARMFUL = {
    "behaviour": (NO_REFRESH, "docs/client.md", 5),
    "count": (
        {"shop/client.py": CLIENT.replace("ATTEMPTS = 3", "ATTEMPTS = 5")},
        "docs/client.md",
        9,
    ),
    "filter": (
        {
            "shop/export.py": EXPORT.replace(
                "        if order.is_cancelled:\n            continue\n", ""
            )
        },
        "docs/exports.md",
        3,
    ),
    "support": (
        {"web/upload.ts": re.sub(r"(?s)  if .*?  }\n", "", UPLOAD)},
        "docs/images.md",
        3,
    ),
}
HARMLESS = {
    "undescribed": {
        "shop/maths.py": MATHS.replace(
            "max(low, min(value, high))", "sorted((low, value, high))[1]"
        )
    },
    "new file": {"shop/colours.py": "def darken(colour):\n    return colour // 2\n"},
    "test": {
        "tests/test_client.py": "def test_request(client):\n    assert client.request('/a').ok\n"
    },
    "local name": {
        "shop/export.py": EXPORT.replace("writer =", "out =").replace(
            "writer.writerow", "out.writerow"
        )
    },
    "import": {"shop/client.py": "import logging\n" + CLIENT},
    "comment": {
        "shop/client.py": CLIENT.replace(
            "        if self", "        # An expired token is refreshed.\n        if self"
        )
    },
    "formatting": {
        "shop/export.py": EXPORT.replace(
            '(file, delimiter=";")', "(\n        file,\n        delimiter=';',\n    )"
        )
    },
    "constant": {"shop/export.py": EXPORT + "\n\nLIMIT = 1\n"},
    "docstring": {
        "shop/export.py": EXPORT.replace(
            "file):\n", 'file):\n    """Write all but cancelled orders."""\n'
        )
    },
    "type hint": {
        "shop/export.py": EXPORT.replace("orders, file):", "orders: list, file) -> None:")
    },
    "log line": {
        "shop/export.py": EXPORT.replace(
            "            continue", '            log("x")\n            continue'
        )
    },
    "caller": {"shop/export.py": EXPORT + "\n\ndef backup(rows):\n    export_orders(rows, None)\n"},
    "line endings": {"shop/client.py": CLIENT.replace("\n", "\r\n")},
    "move": {"shop/export.py": None, "shop/files/export.py": EXPORT},
    "indentation": {"web/upload.ts": UPLOAD.replace("  ", "\t")},
}

REPAIR = {
    "quote": "refreshes an expired token itself, so callers never see a 401",
    "evidence": 'raise PermissionError("sign in")',
    "why": "The client no longer refreshes it.",
    "replacement": "raises `PermissionError` for an expired token",
}


def passages_in(prompt):
    """Return the number, the file and the text of each passage in a question."""
    found = re.findall(r'(?s)<(passage-\w+) number="(\d+)" file="(.*?)".*?>\n(.*?)\n</\1>', prompt)
    return [(int(number), file, text) for _, number, file, text in found]


def answer(prompt, *repairs, about="refreshes"):
    """Give the repairs for the passage with the word `about`, and say that the others hold."""
    verdicts = []
    for number, _, text in passages_in(prompt):
        own = list(repairs) if about in text else []
        verdicts.append({"passage": number, "verdict": "false" if own else "holds", "repairs": own})
    return {"passages": verdicts}
