"""Shell scripts."""

from truelore.verify.languages.base import (
    FileType,
    Grammar,
    Language,
    in_comment_after,
    in_hash_comment,
)

_GRAMMAR = Grammar(
    "tree_sitter_bash",
    "shell",
    function="function_definition",
    variable="variable_assignment",
)
LANGUAGE = Language(
    file_types=[
        FileType("sh bash zsh", _GRAMMAR, in_hash_comment),
        FileType("fish nu ps1 psm1", in_comment=in_hash_comment),
        FileType("bat cmd", in_comment=in_comment_after(b"REM ", b"rem ", b":: ")),
    ],
    command_fences="""
        bash sh shell zsh fish nu nushell console terminal shell-session sh-session bash-session
        shellsession shellscript shell-script powershell pwsh ps1 ps1con pwsh-session cmd bat batch
        doscon env dotenv
        """.split(),
    standard_variables=r"BASH_\w+|ZSH_\w+|PROMPT_COMMAND|COMP_(?:WORDS|CWORD|LINE|POINT)",
    script_files=r".+\.(?i:sh|bash)",
)
