"""The wiki layout: the folders that `sync` shares unless its settings name others."""

SHARED = ("docs/wiki/", "docs/attachments/", "01-TOOLS/")
# A personal profile and a scaffold, which stay in each clone. Patterns as in .gitignore.
NEVER_SHARED = ("/docs/wiki/harness/user-profile.md", "/01-TOOLS/_TEMPLATE/")
