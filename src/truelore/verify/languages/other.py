"""Languages known by little more than their suffixes. One that gains a manifest gets a module."""

from truelore.verify.languages.base import FileType, Language, in_comment_after, in_hash_comment

LANGUAGE = Language(
    file_types=[
        FileType("dart zig ml proto"),
        FileType("pl r nix nim jl graphql gql", in_comment=in_hash_comment),
        FileType("sql hs lua", in_comment=in_comment_after(b"-- ")),
        FileType("erl", in_comment=in_comment_after(b"% ")),
        FileType("clj", in_comment=in_comment_after(b"; ")),
    ],
    bare_files="(?:Docker|Proc|Vagrant|Jenkins)file",
)
