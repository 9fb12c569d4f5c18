"""C, C++ and Objective-C, with CMake, Meson, Conan and vcpkg."""

import json
import re
from functools import partial

from truelore.verify.languages import base
from truelore.verify.languages.base import (
    Dependencies,
    FileType,
    Grammar,
    Language,
    Manifest,
    Package,
)

_C = Grammar(
    "tree_sitter_c",
    "c",
    type="struct_specifier class_specifier enum_specifier union_specifier type_definition "
    "alias_declaration",
    function="function_definition preproc_function_def",
    variable="declaration field_declaration preproc_def",
    variant="enumerator",
    namespace="namespace_definition",
)
_C_LIBRARY = (
    r"str(?:to|n?c|n?len|n?dup|[fp]time|err|str|r?chr|lc)\w{0,5}|mem(?:cpy|set|move|cmp|chr)"
    r"|\w{0,4}(?:printf|scanf|alloc)|(?:pthread|epoll|posix|inotify)_\w+|m(?:un)?map|ioctl|fcntl"
    r"|f(?:open|close|flush|read|write|lock)|[gs]etsockopt"
    r"|(?:make|enable)_(?:unique|shared|if)|(?:unique|shared|weak)_ptr|\w+_cast|static_assert"
)
_CONAN_REFERENCE = r"(?:^|[\"'])([a-z][\w.+-]*)/\[?([<>=~^]*\d[^\]@#\"'\n]*)"


def _cmake_lists(text: str) -> Dependencies:
    text = re.sub("#.*", "", text)
    yield from base.at_least(
        "cmake", r"(?i)cmake_minimum_required\s*\(\s*VERSION\s+(\d+(?:\.\d+)*)", text
    )
    for name, version in re.findall(
        r"(?i)\bfind_package\s*\(\s*([\w-]+)(?:\s+(\d+(?:\.\d+)*))?", text
    ):
        yield name, version and f">={version}"


def _cmake_project(text: str) -> Package:
    match = re.search(r"(?im)^project\s*\(\s*([\w-]+)(?:[^)]{0,300}?\bVERSION\s+([\d.]+))?", text)
    return Package(match[1], match[2] or "") if match else Package()


def _meson_build(text: str) -> Dependencies:
    yield from (("meson", spec) for spec in re.findall(r"meson_version\s*:\s*'([^']*)", text))
    yield from re.findall(
        r"\bdependency\(\s*'([\w.+-]+)'(?:[^()]{0,200}?version\s*:\s*\[?'([^']*))?", text
    )


def _vcpkg_json(text: str) -> Dependencies:
    listed = base.table(json.loads(text)).get("dependencies")
    for entry in listed if isinstance(listed, list) else ():
        fields = base.table(entry) or {"name": entry}
        version = fields.get("version>=")
        yield str(fields.get("name", "")), f">={version}" if version else ""


LANGUAGE = Language(
    name="c",
    tools={"cmake": 2, "meson": 2},
    file_types=[
        FileType("c", _C),
        FileType("h cc cpp cxx hh hpp hxx", _C._replace(package="tree_sitter_cpp")),
        FileType("m mm"),
        FileType("cmake", in_comment=base.in_hash_comment),
    ],
    manifests=[
        Manifest(r"CMakeLists\.txt", _cmake_lists, _cmake_project),
        Manifest(r"meson\.build", _meson_build),
        Manifest(r"conanfile\.(?:txt|py)", base.find_all(_CONAN_REFERENCE)),
        Manifest(r"vcpkg\.json", _vcpkg_json),
    ],
    code_files=r"CMakeLists.*|conanfile\.txt",
    conventional_stems="cmakelists|conanfile|vcpkg",
    is_standard_function=partial(re.fullmatch, _C_LIBRARY),
    standard_variables=r"(?:CMAKE|CONAN|VCPKG|PKG_CONFIG)_\w+|[AUTL]B?SAN_OPTIONS",
)
