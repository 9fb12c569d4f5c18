"""The GitHub Actions workflow that refreshes a project every day."""

import os

from truelore.core.errors import TrueloreError
from truelore.system.cache import digest
from truelore.system.files import write_atomically

PATH = ".github/workflows/truelore-refresh.yml"

_HEADER = (
    "# Written by `truelore refresh --schedule github`, which leaves an edited file alone. {}\n"
)
_BODY = """\
name: Refresh knowledge
on:
  schedule:
    - cron: "23 5 * * *"
  workflow_dispatch:
permissions:
  contents: read
concurrency: truelore-refresh
jobs:
  refresh:
    runs-on: ubuntu-latest
    timeout-minutes: 150
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install truelore
        env:
          PACKAGE: ${{ vars.TRUELORE_PACKAGE }}
        run: |
          case "$PACKAGE" in
            */*) python -m pip install -- "$PACKAGE" ;;
            *) echo "::error::Set the variable TRUELORE_PACKAGE to git+URL@COMMIT or a wheel."
               exit 1 ;;
          esac
      - name: Restore the last release
        uses: actions/cache/restore@v4
        with:
          path: ${{ runner.temp }}/release.truelore
          key: truelore-release-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: truelore-release-
      - name: Refresh
        run: |
          truelore source approve --all
          if [ -f "$RUNNER_TEMP/release.truelore" ]; then
            truelore refresh --import "$RUNNER_TEMP/release.truelore" ||
              echo "::warning::The last release was refused, so this run has no baseline."
          fi
          truelore refresh --unattended
          truelore releases --export "$RUNNER_TEMP/release.truelore"
      - name: Keep the release for the next run
        uses: actions/cache/save@v4
        with:
          path: ${{ runner.temp }}/release.truelore
          key: truelore-release-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        with:
          name: truelore-release
          path: ${{ runner.temp }}/release.truelore
          retention-days: 7
"""


def _with_checksum(body: str) -> str:
    return _HEADER.format(digest(body.encode())[:8]) + body


def _is_edited(path: str) -> bool:
    with open(path, encoding="utf-8", errors="replace") as file:
        text = file.read()
    return text != _with_checksum(text.partition("\n")[2])


def install(root: str, dry_run: bool) -> str:
    path = os.path.join(root, PATH)
    if os.path.exists(path) and _is_edited(path):
        raise TrueloreError(
            f"{PATH} has been edited, so it was left alone. Delete it to start anew."
        )
    if dry_run:
        return f"Would write {PATH}:\n\n{_with_checksum(_BODY)}"
    os.makedirs(os.path.dirname(path), exist_ok=True)
    write_atomically(path, _with_checksum(_BODY).encode())
    return (
        f"Wrote {PATH}. Commit it, and set the repository variable TRUELORE_PACKAGE to where pip "
        "finds truelore (git+URL@COMMIT, or a wheel's URL).\n"
        "Whoever can read the repository can download the release that it uploads."
    )


def remove(root: str, dry_run: bool) -> list[str]:
    path = os.path.join(root, PATH)
    if not os.path.exists(path):
        return []
    if _is_edited(path):
        return [f"{PATH} has been edited, so it was left alone. Delete it to end its runs."]
    if dry_run:
        return [f"Would remove {PATH}."]
    os.unlink(path)
    return [f"Removed {PATH}. Commit that to end its runs."]
