"""Shell scripts."""

from truelore.verify.languages.base import FileType, Language, in_hash_comment

LANGUAGE = Language(
    file_types=[
        FileType("sh bash zsh", in_comment=in_hash_comment),
        FileType("fish nu ps1 bat cmd"),
    ],
    command_fences="bash sh shell zsh fish console shell-session env dotenv".split(),
    script_files=r".+\.(?i:sh|bash)",
)
