"""Java and the other JVM languages, with Maven and Gradle."""

import re
from functools import partial

from truelore.verify.languages import base
from truelore.verify.languages.base import Dependencies, FileType, Grammar, Language, Manifest
from truelore.verify.languages.runners import gradle

_JAVA = Grammar(
    "tree_sitter_java",
    "jvm",
    type="class_declaration interface_declaration enum_declaration record_declaration "
    "annotation_type_declaration",
    function="method_declaration constructor_declaration annotation_type_element_declaration",
    variable="variable_declarator",
    variant="enum_constant",
    namespace="package_declaration",
)
_KOTLIN = Grammar(
    "tree_sitter_kotlin",
    "jvm",
    type="class_declaration object_declaration type_alias",
    function="function_declaration secondary_constructor",
    variable="property_declaration",
    variant="enum_entry",
    namespace="package_header",
)
_MAVEN_ARTIFACT = r"<artifactId>([\w.-]+)</artifactId>(?:\s*<version>([^<]*))?"
_GRADLE_ARTIFACT = r"[\"'][\w.-]+:([\w.-]+)(?::([\w.-]+))?[\"']"
_KOTLIN_LIBRARY = (
    r"(?:mutable(?:List|Map|Set)|list|map|set|array)Of|runBlocking|(?:require|check)NotNull"
)
# Java 8 is also called 1.8. A build names 9 only to compile a module descriptor.
_JAVA_RELEASE = r"(?:1[._](?=\d\b))?+(?!9)(\d+)"
_NOT_THE_PROJECT = r"(?s)<(parent|dependencies|dependencyManagement|build|profiles)>.*?(?:</\1>|\Z)"


def _pom(text: str) -> Dependencies:
    properties = dict(re.findall(r"<([\w.-]+)>(\d[^<]*)</", text))
    text = re.sub(r"\$\{([\w.-]+)\}", lambda match: properties.get(match[1], ""), text)
    yield from re.findall(_MAVEN_ARTIFACT, text)
    tags = r"java\.version|(?:maven\.compiler\.)?(?:release|target)"
    yield from base.at_least("java", rf"<(?:{tags})>{_JAVA_RELEASE}<", text)


def _artifact(text: str) -> base.Package:
    own = re.sub(_NOT_THE_PROJECT, "", text)
    version = base.first("<version>([^<]*)", own) or base.first("<version>([^<]*)", text)
    return base.Package(base.first("<artifactId>([^<]*)", own), version)


def _build_gradle(text: str) -> Dependencies:
    yield from re.findall(_GRADLE_ARTIFACT, text)
    setting = r"(?:targetCompatibility|sourceCompatibility|jvmTarget|options\.release)\b"
    yield from base.at_least("java", rf"{setting}[^\d\n]{{1,40}}{_JAVA_RELEASE}", text)
    for version in re.findall(r"(?:JavaLanguageVersion\.of|jvmToolchain)\((\d+)", text):
        yield "java", version
    plugin = r"(?:kotlin\(|org\.jetbrains\.kotlin\.)[\w\"')]+ version [\"']([\d.]+)"
    yield from (("kotlin", version) for version in re.findall(plugin, text))


def _version_catalog(text: str) -> Dependencies:
    catalog = base.toml(text)
    versions = base.table(catalog, "versions")
    yield from (("kotlin", version) for version in base.strings(versions.get("kotlin")))
    for entry in base.table(catalog, "libraries").values():
        fields = base.table(entry) or {"module": entry}
        _, name, *rest = f"{fields.get('module', '')}:".split(":")
        shared = versions.get(str(base.table(fields, "version").get("ref")))
        stated = base.strings([fields.get("version"), shared, *rest, ""])
        yield str(fields.get("name", name)), stated[0]


def _gradle_project(text: str) -> base.Package:
    """The name and the version are often in different files."""
    name = r"(?:rootProject\.name|artifactId|POM_ARTIFACT_ID) *= *[\"']?([\w.-]+)"
    version = base.first(r"^(?:version|VERSION_NAME) *=? *[\"']?(\d[\w.-]*)", text)
    return base.Package(base.first(name, text), version, inherits_version=not version)


LANGUAGE = Language(
    name="java",
    aliases=["jdk", "jre", "openjdk"],
    release_parts=1,
    tools={"kotlin": 2},
    file_types=[
        FileType("java", _JAVA),
        FileType("kt kts", _KOTLIN),
        FileType("scala groovy gradle"),
    ],
    manifests=[
        Manifest(r"pom\.xml", _pom, _artifact),
        Manifest(r"build\.gradle(?:\.kts)?", _build_gradle, _gradle_project),
        Manifest(r"settings\.gradle(?:\.kts)?|gradle\.properties", package=_gradle_project),
        Manifest(r".+\.versions\.toml", _version_catalog),
    ],
    package_files=["pom.xml", "build.gradle", "build.gradle.kts"],
    task_runners=[gradle.RUNNER],
    conventional_stems="pom|build",
    route_calls="[a-z]+mapping",
    standard_owners="Arrays Collections Files Objects Optional System Thread".split(),
    is_standard_function=partial(re.fullmatch, _KOTLIN_LIBRARY),
    standard_variables=r"(?:JAVA|GRADLE|MAVEN|KOTLIN|ANDROID)_\w+",
)
