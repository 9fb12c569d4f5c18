"""Translations of the knowledge base's title and headings."""

_CATEGORIES = ("design-principles", "business-rules", "technical-decisions", "quality-criteria")
# Under a language's names: the title, each of those categories, and the pointer to the full list.
_TRANSLATIONS = {
    "en english": "Domain Knowledge Base|Design Principles|Business Rules|Technical Decisions"
    "|Quality Criteria|See {} for full list",
    "ja jp japanese 日本語": "ドメイン知識ベース|設計原則|ビジネスルール|技術的決定|品質基準"
    "|全件は {} を参照",
    "zh chinese 中文": "领域知识库|设计原则|业务规则|技术决策|质量标准|完整列表见 {}",
    "ko korean 한국어": "도메인 지식 베이스|설계 원칙|비즈니스 규칙|기술 결정|품질 기준"
    "|전체 목록은 {} 참조",
    "de german deutsch": "Wissensbasis|Entwurfsprinzipien|Geschäftsregeln|Technische Entscheidungen"
    "|Qualitätskriterien|Die ganze Liste steht in {}",
    "fr french français": "Base de connaissances|Principes de conception|Règles métier"
    "|Décisions techniques|Critères de qualité|Voir {} pour la liste complète",
    "es spanish español": "Base de conocimiento|Principios de diseño|Reglas de negocio"
    "|Decisiones técnicas|Criterios de calidad|La lista completa está en {}",
    "pt portuguese português": "Base de conhecimento|Princípios de design|Regras de negócio"
    "|Decisões técnicas|Critérios de qualidade|A lista completa está em {}",
}
_TABLES = {
    name: dict(zip(("title", *_CATEGORIES, "see"), row.split("|"), strict=True))
    for names, row in _TRANSLATIONS.items()
    for name in names.split()
}


def _table(language: str) -> dict[str, str] | None:
    return _TABLES.get(language.strip().lower().replace("_", "-").partition("-")[0])


def is_known(language: str) -> bool:
    return _table(language) is not None


def translate(name: str, language: str) -> str:
    """Return "title", "see" or a default category in the language, or failing that in English."""
    return (_table(language) or _TABLES["en"])[name]


def every() -> list[str]:
    """Return the title and the default categories, in all languages."""
    return sorted({table[name] for table in _TABLES.values() for name in ("title", *_CATEGORIES)})


def of_category(category: str, language: str) -> str:
    if category in _CATEGORIES:
        return translate(category, language)
    return " ".join(part[:1].upper() + part[1:] for part in category.replace("-", " ").split())


def _normalized(text: str) -> str:
    return " ".join(text.casefold().replace("-", " ").replace("_", " ").split())


def matches(heading: str, category: str) -> bool:
    """A heading is recognised in any language, so that a change of language splits no section."""
    spellings = [category, *(table.get(category, category) for table in _TABLES.values())]
    return _normalized(heading) in map(_normalized, spellings)
