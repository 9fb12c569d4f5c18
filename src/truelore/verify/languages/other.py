"""Languages known by little more than their suffixes. One that gains a grammar gets a module."""

import re
from functools import partial

from truelore.verify.languages import javascript
from truelore.verify.languages.base import FileType, Language, Manifest, in_hash_comment

_C_LIBRARY = (
    r"str(?:to|n?c|n?len|n?dup|[fp]time|err|str|r?chr|lc)\w{0,5}|mem(?:cpy|set|move|cmp|chr)"
    r"|\w{0,4}(?:printf|scanf|alloc)|(?:pthread|epoll|posix|inotify)_\w+|m(?:un)?map|ioctl|fcntl"
    r"|f(?:open|close|flush|read|write|lock)|[gs]etsockopt"
)

LANGUAGE = Language(
    file_types=[
        FileType("c h cc cpp cxx hpp cs fs swift m mm php erl hs ml clj lua dart zig nim jl"),
        FileType("sql proto graphql gql tf"),
        FileType("ex exs pl r nix", in_comment=in_hash_comment),
    ],
    manifests=[Manifest(r"composer\.json", javascript.read_package_json)],
    package_files=["composer.json", "mix.exs"],
    bare_files="(?:Docker|Proc|Vagrant|Jenkins)file",
    is_standard_function=partial(re.fullmatch, _C_LIBRARY),
)
