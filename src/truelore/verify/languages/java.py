"""Java and the other JVM languages, with Maven and Gradle."""

from truelore.verify.languages.base import FileType, Grammar, Language, Manifest, find_all

_QUERY = """
(method_declaration name: (_) @name) @function
(class_declaration name: (_) @name) @type
(interface_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(record_declaration name: (_) @name) @type
(annotation_type_declaration name: (_) @name) @type
(field_declaration declarator: (variable_declarator name: (_) @name)) @field
(enum_constant name: (_) @name) @field
"""
_MAVEN_ARTIFACT = r"<artifactId>([\w.-]+)</artifactId>(?:\s*<version>([^<]*))?"
_GRADLE_ARTIFACT = r"[\"'][\w.-]+:([\w.-]+)(?::([\w.-]+))?[\"']"

LANGUAGE = Language(
    name="java",
    file_types=[
        FileType("java", Grammar("tree_sitter_java", _QUERY)),
        FileType("kt kts scala groovy gradle"),
    ],
    manifests=[
        Manifest(r"pom\.xml", find_all(_MAVEN_ARTIFACT)),
        Manifest(r"build\.gradle(?:\.kts)?", find_all(_GRADLE_ARTIFACT)),
    ],
    package_files=["pom.xml", "build.gradle", "build.gradle.kts"],
    conventional_stems="pom|build",
    import_lines=r"import (?:\w+\.)+([A-Z]\w+);",
    route_calls="[a-z]+mapping",
    standard_owners="Arrays Collections Files Objects Optional System Thread".split(),
    standard_variables=r"(?:JAVA|GRADLE|MAVEN)_\w+",
)
