"""Rust, with Cargo."""

from truelore.verify.languages import base
from truelore.verify.languages.base import Dependencies, FileType, Grammar, Language, Manifest
from truelore.verify.languages.runners import cargo

_GRAMMAR = Grammar(
    "tree_sitter_rust",
    "rust",
    type="struct_item enum_item trait_item type_item union_item",
    function="function_item function_signature_item macro_definition",
    variable="const_item static_item field_declaration",
    variant="enum_variant",
    namespace="mod_item",
    extension="impl_item",
)


def _cargo_toml(text: str) -> Dependencies:
    manifest = base.toml(text)
    targets = base.table(manifest, "target").values()
    for scope in (manifest, base.table(manifest, "workspace"), *targets):
        for section in ("dependencies", "dev-dependencies", "build-dependencies"):
            yield from base.versioned(base.table(scope, section))
        if isinstance(version := base.table(scope, "package").get("rust-version"), str):
            yield "rust", f">={version}"


def _package(text: str) -> base.Package:
    manifest = base.toml(text)
    package, shared = base.table(manifest, "package"), base.table(manifest, "workspace", "package")
    versions = base.strings([package.get("version"), shared.get("version")])
    # An optional dependency is a feature of its own name.
    optional = {
        name: ""
        for scope in (manifest, *base.table(manifest, "target").values())
        for section in ("dependencies", "build-dependencies")
        for name, spec in base.table(scope, section).items()
        if base.table(spec).get("optional")
    }
    shipped = base.table(manifest, "dependencies")
    return base.Package(
        str(package.get("name", "")),
        versions[0] if versions else "",
        inherits_version=isinstance(package.get("version"), dict),
        extras={"default": ""} | optional | base.bodies(base.table(manifest, "features")),
        development=[
            each for each in base.table(manifest, "dev-dependencies") if each not in shipped
        ],
    )


LANGUAGE = Language(
    name="rust",
    aliases=["rustc", "msrv"],
    release_parts=2,
    file_types=[FileType("rs", _GRAMMAR)],
    manifests=[Manifest(r"Cargo\.toml", _cargo_toml, _package)],
    task_runners=cargo.RUNNERS,
    package_files=["Cargo.toml"],
    conventional_stems="cargo",
    standard_owners="Option Path PathBuf Result Vec std".split(),
    standard_variables=r"(?:RUST|CARGO)_\w+",
)
