"""HCL, with Terraform and OpenTofu."""

import re

from truelore.verify.languages import base
from truelore.verify.languages.base import Dependencies, FileType, Grammar, Language, Manifest

_GRAMMAR = Grammar("tree_sitter_hcl", "hcl", reader="hcl")
_PROVIDERS = r"required_providers\s*\{((?:[^{}]++|\{[^{}]*+\})*+)"
_PROVIDER = r'(?<![\w-])([\w-]++)\s*=\s*(?:"([^"]*)"|\{([^{}]*))'
_MODULE = r'(?ms)^module\s+"[^"\n]*"\s*\{(.*?)(?:^\}|\Z)'


def _configuration(text: str) -> Dependencies:
    """A module from a registry is named by its source."""
    text = re.sub(r"(?m)^[ \t]*(?:#|//).*", "", text)
    yield from (
        ("terraform", spec) for spec in re.findall(r'required_version\s*=\s*"([^"]*)', text)
    )
    for block in re.findall(_PROVIDERS, text):
        for name, spec, fields in re.findall(_PROVIDER, block):
            yield name, spec or base.first(r'\bversion\s*=\s*"([^"]*)', fields)
    for body in re.findall(_MODULE, text):
        source, version = (
            base.first(rf'^(?: {{1,4}}|\t){key}\s*=\s*"([^"]*)', body)
            for key in ("source", "version")
        )
        if source and version:
            yield source, version


LANGUAGE = Language(
    name="terraform",
    release_parts=2,
    file_types=[FileType("tf tofu", _GRAMMAR, base.in_hash_or_slash_comment)],
    manifests=[Manifest(r".+\.(?:tf|tofu)", _configuration)],
    conventional_stems="terraform",
    standard_variables=r"TF_(?!VAR_)\w+",
)
