"""C# and F#, with MSBuild and NuGet."""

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

_CSHARP = Grammar(
    "tree_sitter_c_sharp",
    "csharp",
    type="class_declaration interface_declaration enum_declaration record_declaration "
    "struct_declaration delegate_declaration",
    function="method_declaration constructor_declaration local_function_statement",
    variable="variable_declarator property_declaration event_declaration",
    variant="enum_member_declaration",
    namespace="namespace_declaration file_scoped_namespace_declaration",
)


def _project_file(text: str) -> Dependencies:
    for attributes in re.findall(r"<(?:Global)?Package(?:Reference|Version)\s([^<>]*)", text):
        if name := base.first(r'\b(?:Include|Update)="([\w.-]+)"', attributes):
            yield name, base.first(r'\bVersion="([^"$]*)"', attributes)
    targets = ";".join(re.findall(r"<TargetFrameworks?\b[^<>]*>([^<]*)", text))
    versions = re.findall(r"\bnet(?:coreapp)?(\d+\.\d+)", targets)
    if "netstandard" in targets:  # It runs on every release.
        yield "dotnet", "*"
    elif versions:
        yield "dotnet", " || ".join(f">={version}" for version in versions)


def _package(text: str) -> Package:
    name = base.first(r"<PackageId>([\w.-]+)<", text)
    version = base.first(r"<(?:Package)?Version>(\d[^<]*)</\w+>(?!\s*</PackageReference)", text)
    return Package(name, version, inherits_version=not version)


def _global_json(text: str) -> Dependencies:
    version = base.table(base.json_with_comments(text), "sdk").get("version")
    return [("dotnet", each) for each in base.strings(version)]


LANGUAGE = Language(
    name="dotnet",
    aliases=["-net"],
    release_parts=1,
    file_types=[FileType("cs csx", _CSHARP), FileType("fs fsx")],
    manifests=[
        Manifest(r".+\.[cf]sproj|Directory\.\w+\.props", _project_file, _package),
        Manifest(r"global\.json", _global_json),
    ],
    conventional_stems="appsettings|program|startup",
    standard_owners="""
        Activator CancellationToken Console Convert DateTime DateTimeOffset Directory Enumerable
        Environment Guid HttpClient JsonSerializer Task TimeSpan ValueTask
        """.split(),
    standard_variables=r"(?:DOTNET|ASPNETCORE|NUGET|MSBUILD)_\w+",
)
