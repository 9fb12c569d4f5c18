"""Swift, with its package manager and CocoaPods."""

import re

from truelore.verify.languages import base
from truelore.verify.languages.base import (
    Dependencies,
    FileType,
    Grammar,
    Language,
    Manifest,
    Package,
)

_GRAMMAR = Grammar(
    "tree_sitter_swift",
    "swift",
    type="class_declaration protocol_declaration typealias_declaration",
    function="function_declaration init_declaration protocol_function_declaration",
    variable="property_declaration protocol_property_declaration",
    variant="enum_entry",
)
_DEPENDENCY = r'\.package\([^()]{0,100}?url:\s*"[^"]*/([\w.-]+?)(?:\.git)?"(?:[^"\n]*"(\d[\d.]*))?'
_PLATFORMS = ("iOS", "macOS", "tvOS", "watchOS", "visionOS")


def _package_swift(text: str) -> Dependencies:
    yield from base.at_least("swift", r"swift-tools-version: *([\d.]+)", text)
    yield from re.findall(_DEPENDENCY, text)
    for name, version in re.findall(rf'\.({"|".join(_PLATFORMS)})\((?:\.v|")([\d_.]+)', text):
        yield name, ">=" + version.replace("_", ".")


def _podspec(text: str) -> Dependencies:
    """A pod may support older systems than the same library's Swift package."""
    for name, version in re.findall(r"\.(\w+)\.deployment_target *= *[\"']([\d.]+)", text):
        yield "macos" if name == "osx" else name, f">={version}"


def _package(text: str) -> Package:
    return Package(base.first(r'Package\(\s*name:\s*"([^"]+)', text))


LANGUAGE = Language(
    name="swift",
    release_parts=2,
    tools={name.lower(): 1 for name in _PLATFORMS},
    file_types=[FileType("swift", _GRAMMAR)],
    manifests=[
        Manifest(r"Package(?:@swift-[\d.]+)?\.swift", _package_swift, _package),
        Manifest(r".+\.podspec", _podspec),
    ],
    package_files=["Package.swift"],
    standard_owners="""
        Bundle DispatchQueue FileManager JSONDecoder JSONEncoder NotificationCenter ProcessInfo
        URLSession UserDefaults
        """.split(),
    standard_variables=r"SWIFT(?:PM)?_\w+|DEVELOPER_DIR",
)
