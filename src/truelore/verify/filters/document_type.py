"""A document's type, which decides whether its claims can be reported as broken."""

import re
from enum import StrEnum

from truelore.core.patterns import lazy
from truelore.documents import frontmatter
from truelore.documents.document import Document
from truelore.project.config import Config
from truelore.project.discovery import matcher
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.filetypes import basename, is_fixture
from truelore.verify.code.tree import per_tree
from truelore.verify.filters import manual_versions


class DocumentType(StrEnum):
    CURRENT = "living"  # It describes the project as it is.
    DATED = "dated"  # A lesson or design as of some date: only its links must still work.
    HISTORICAL = "record"  # It describes the past or the future.
    SAMPLE = "sample"  # A fixture or template, which describes some other project.


_RECORD_FOLDER = lazy(
    r"(?:^|/)[._]*(?:(?:\w+[-_])?(?:plans?|proposals?|archive[sd]?|decisions?|history|reports?"
    r"|changelogs?|audits?)|planning|adrs?|rfcs?|rfds?|keps?|brainstorms?|ideation|ideas|blog|posts"
    r"|news|releases|release[-_]?notes|changes|changesets?|changelog\.d|newsfragments|meetings?"
    r"|minutes|journals?|daily|retros?|retrospectives?|post-?mortems?|incidents|investigations"
    r"|bug-?fix(?:es)?|reviews|[\w-]*removal|(?:dev|session)[-_]?(?:notes|logs?)|prds?"
    r"|decision[-_]records|deprecated|legacy|old|obsolete|drafts?|todos|versioned_docs|research"
    r"|work[-_]?(?:items|logs?)|initiatives|tickets|epics|sprints|milestones|handoffs?|spikes"
    r"|backlog|completed|done|(?:previous|past|old|older)[-_](?:versions|releases)"
    r"|specs?/\d{2,4}[-_][^/]+|kiro/specs|thoughts|bmad[-_]output|taskmaster"
    r"|designs|design[-_]?(?:docs|notes)|v\d+[-_]notes|migrat(?:ion|ing)(?:[-_]guides?)?|upgrading"
    r"|\d{4}(?:[-_]\d\d){1,2}[^/]*|(?:(?<=doc/)|(?<=docs/))v\d+|v\d+(?:\.[\dx]+)+"
    r"|version-[\d.x]+)/",
    re.IGNORECASE,
)
_UPGRADE_GUIDE = lazy(r"\d[-_ .]?(?:migration|upgrade)(?:[-_ ]?guide)?$", re.IGNORECASE)
# Everything in here is historical, even a file that agents once loaded.
_ARCHIVE = lazy(r"(?:docs?/|\.[\w-]+/)?[._]?archive[sd]?/", re.IGNORECASE)
# Names of records and samples that are also features, which a manual has pages about.
_TOPIC = lazy(
    r"(?<![a-z])(?:reports?|audits?|history|todos?|vision|reviews|incidents|tickets|milestones"
    r"|journals?|posts|meetings?|templates?|snapshots?|mocks?|fixtures?|playground)(?![a-z])"
    r"|(?:(?<=/commands/)|(?<=/cli/))(?:plan|changes|updates|upgrade|releases|changelog)(?=\.)"
)
_MANUAL_SECTION = lazy(
    r"(?:^|/)(?:(?:user[-_])?guides?|tutorials?|how[-_]?tos?|recipes|concepts|usage|manual"
    r"|getting[-_]started|docs?/(?:.*/)?(?:reference|api|cli|commands))/"
)
_MENU_KEYS = ("weight", "menu", "nav_order", "sidebar", "sidebar_label", "sidebar_position")
# An RFC with a standard's number is the subject of a page, and no proposal of this project.
_STANDARD = lazy(r"(?<![a-z])rfc(?:[-_ ]?[1-9]\d{3}|[1-9]\d\d)(?!\d)", re.IGNORECASE)
_RECORD_NAME = lazy(
    r"(?:^|[-_. ])(?:change[-_ ]?logs?|release[-_ ]?notes?|roadmap|post-?mortem|retrospective"
    r"|breaking[-_ ]changes|whats[-_ ]?new|(?:adr|rfc|spec|pr|issue|phase|sprint)[-_ ]?\d+"
    r"|v\d[\d.]*[-_ ](?:(?:(?:to|vs)[-_ ]v?|v)\d+|upgrade|migration))(?:$|[-_. ])"
    r"|^(?:changes|history|news|updates|releases|todos?|backlog|upgrad(?:e|ing)|migrat(?:ion|ing))"
    r"(?:[-_ ](?:guide|notes))?(?:[-_ ](?:from.*|to.*|v?\d.*))?$"
    r"|(?:^|[-_ ])(?:plan|proposal|prd|audit|report|findings|investigation|vision|old|handoff"
    r"|legacy|todos?|(?:migration|upgrade)[-_ ]guide)$"
    r"|(?:^|\D)(?:(?:19|20)\d\d[-_. ]?[01]\d[-_. ]?[0-3]\d|[0-3]?\d[-_.][0-3]?\d[-_.]20\d\d"
    r"|20\d\d-[01]\d)(?:\D|$)|^v?\d+\.\d+(?:\.[\dx]+)?$|^v\d+\.\d+\.\d+[-_ ]",
    re.IGNORECASE,
)
# `src/reports/README.md` is about code that makes reports.
_PACKAGE_README = lazy(
    r"(?:^|/)(?:src|lib|apps?|packages|internal|pkg|crates|services)/(?!.*docs?/).*readme\.md$",
    re.IGNORECASE,
)
_AGENT_FILE = lazy(
    r"(?:^|/)(?:agents?|claude|gemini|copilot-instructions)(?:\.local|\.override)?\.md$"
    r"|(?:^|/)\.(?:cursor|windsurf|cline|roo|kiro|continue|goose)(?:rules|hints|/rules|/steering)"
    r"|\.instructions\.md$|\.mdc$",
    re.IGNORECASE,
)
_TEMPLATE = lazy(
    r"(?:^|/)(?:\w+[-_])?_?templates?/(?!readme\.md$)"
    r"|(?:^|[/_.-])(?:template|tmpl)\.\w+$|\.(?:example|source|src|include|tpl)\.\w+$",
    re.IGNORECASE,
)
# A generator fills the gaps in a translation from the original.
_TRANSLATION = lazy(r"(?:^|/)(?:i18n|l10n|locales?|translations?|translated\w*)/", re.IGNORECASE)
_SKILL = lazy(r"(?:^|/)(?:skills|commands|agents|prompts)/|(?:^|/)SKILL\.md$")
_INSTALLED_SKILL = lazy(r"(?:.*/)?\.[\w-]+/(?:skills|commands|agents|prompts)/")
# An agent loads each file here as instructions, whatever it is called.
_PROMPT = lazy(
    r"(?:^|/)(?:\.[\w-]+/(?:commands|prompts|agents)|skills/[^/]+/references)/[a-z\d/_-]+\.md$"
)
_TROUBLESHOOTING = lazy(r"troubleshoot|faq|runbook|known[-_ ]issues", re.IGNORECASE)
_FENCED = lazy(r"^(```|~~~).*?(?:^\1|\Z)", re.MULTILINE | re.DOTALL)
_CONTRIBUTOR_FILE = lazy(r"contribut|develop|hacking|releasing|maintain", re.IGNORECASE)
_PAST_STATUS = lazy(
    r"superseded|deprecated|historical|archived|abandoned|obsolete|rejected|proposed|proposal"
    r"|planned|planning|accepted|implemented|completed?|done|shipped",
    re.IGNORECASE,
)
_STATUS_LINE = lazy(r"^\W*status\W+(.{1,40})", re.IGNORECASE | re.MULTILINE)
_STATUS_COLUMN = lazy(r"(?im)^\|.*\b(?:authors?|date)\b.*\| *status *\|.*\n\|[-:| ]+\n\|")
_DATE_LINE = lazy(r"^\W*(?:date|created|written)\W+.{0,20}\b20\d\d\b", re.I | re.MULTILINE)
_MAINTAINED = lazy(r"^\W*last (?:updated|reviewed|verified)\b", re.IGNORECASE | re.MULTILINE)
_RECORD_TITLE = lazy(
    r"^(?:adr|rfc|plan|proposal)\b[-: ]*[\d:]|\b(?:plan|proposal|changelog|post-?mortem"
    r"|release notes|retrospective|meeting notes|minutes)$|\b20\d\d-\d\d-\d\d\b"
    r"|^(?:migrating|upgrading) (?:from|to) v?\d",
    re.IGNORECASE,
)
_BUG_REPORT = lazy(r"\*\*(?:Root [Cc]ause|Severity|Repro\w*)\b")
# The sections of a paper written for one piece of work, which nobody maintains afterwards.
_WORK_SECTION = lazy(
    r"^[\W\d]*(?:(?:non[- ])?(goal)s?$|(non[- ]goals|out of scope)|(open questions)|(risks)\b"
    r"|((?:acceptance|success) criteria|definition of done)|(alternatives? considered|drawbacks)"
    r"|(motivation$|problem statement)|(propos(?:al|ed))\b|(consequences)$|(user stories)"
    r"|((?:implementation|test|rollout) (?:plan|phases|order|summary|status|evidence|results?))"
    r"|(files (?:changed|modified|created|to \w+)|changes made|what was (?:done|implemented))"
    r"|(research (?:notes|summary|findings))|(phase \d|milestone \d)|(executive summary))",
    re.IGNORECASE,
)
_FINISHED_WORK = lazy(
    r"^[ \t]*(?:[-*]|\d+\.) (?:\[[xX]\] |\W{0,4}(?:Added|Updated|Implemented|Created|Fixed|Modified"
    r"|Refactored|Changed|Removed|Replaced|Moved|Renamed) (?!by|on|at|in\b))",
    re.MULTILINE,
)
_DISCLAIMER = lazy(
    r"\bthis (?:doc(?:ument)?|page|design|guide|file|plan)\b[^.\n]{0,60}\b(?:historical|superseded"
    r"|out of date|outdated|obsolete|archived|no longer)|\b(?:kept|retained|preserved) (?:as|for) "
    r"(?:a )?(?:histor|posterity|reference)|^\W*(?:historical|superseded|archived)\b"
    r"(?! (?!by|on|in|as|and|for|note|doc|design|plan|record|reference|context|snapshot)[a-z])"
    r"|\b(?:this|chat|session|conversation) transcripts?\b|^\W*transcript\b"
    r"|\bthis (?:doc(?:ument)? )?(?:proposes|(?:is|describes|outlines|captures|records) "
    r"(?:an?|the) (?:\w+ )?(?:plan|proposal|decision))\b",
    re.IGNORECASE | re.MULTILINE,
)


def is_agent_file(path: str) -> bool:
    return bool(_AGENT_FILE.search(path))


def is_for_contributors(path: str) -> bool:
    """Say whether the document's reader works in this repository."""
    return is_agent_file(path) or (bool(_CONTRIBUTOR_FILE.search(path)) and not is_skill(path))


def is_readme(path: str) -> bool:
    return basename(path).lower().startswith("readme")


def is_translation(path: str) -> bool:
    return bool(_TRANSLATION.search(path))


def is_skill(path: str) -> bool:
    return bool(_SKILL.search(path))


def is_shipped_skill(path: str) -> bool:
    """Say whether this is a skill for other projects, not one that this project's agents load."""
    return is_skill(path) and not _INSTALLED_SKILL.match(path)


def by_path(path: str, config: Config) -> DocumentType | None:
    """Return the type if the path alone settles it. Any release's copy may be an old one."""
    return _configured(path, config) or _by_name(path)


@per_tree
def in_checkout(checkout: Checkout, path: str) -> DocumentType | None:
    """As `by_path`, but knowing the manual's other versions, and the page's place in a menu."""
    if configured := _configured(path, checkout.project.config):
        return configured
    if manual_versions.is_superseded(checkout, path):
        return DocumentType.HISTORICAL
    name = manual_versions.without_version(path) or path
    named = _by_name(name)
    if named and _TOPIC.search(name) and re.search(manual_versions.MANUAL_ROOT, name):
        as_topic = _by_name(_TOPIC.sub("topic", name))
        if as_topic is not named and _is_in_a_menu(frontmatter.parse(checkout.text(path))):
            return as_topic
    return named


def _configured(path: str, config: Config) -> DocumentType | None:
    if matcher(config.living)(path):
        return DocumentType.CURRENT
    return DocumentType.HISTORICAL if matcher(config.records)(path) else None


def _is_in_a_menu(front: frontmatter.FrontMatter) -> bool:
    return any(front.get(key) is not None for key in _MENU_KEYS)


def _by_name(path: str) -> DocumentType | None:
    if section := _MANUAL_SECTION.search(path):
        path = _TOPIC.sub(lambda word: "topic" if word.start() >= section.end() else word[0], path)
    stem = _STANDARD.sub("standard", basename(path).rpartition(".")[0])
    if is_fixture(path) or (_TEMPLATE.search(path) and not path.endswith("/SKILL.md")):
        return DocumentType.SAMPLE
    if _ARCHIVE.match(path):
        return DocumentType.HISTORICAL
    if _PACKAGE_README.search(path):
        return DocumentType.CURRENT
    if is_agent_file(path) or _PROMPT.search(path):
        return DocumentType.CURRENT
    if is_skill(path) and not _RECORD_NAME.fullmatch(stem):
        return DocumentType.CURRENT  # A skill named `plan` or `changelog` is neither.
    return (
        DocumentType.HISTORICAL
        if _RECORD_FOLDER.search(path) or _RECORD_NAME.search(stem) or _UPGRADE_GUIDE.search(stem)
        else None
    )


def by_content(document: Document) -> DocumentType:
    front = document.front_matter
    # Front matter that is not valid YAML may still give a status or a date, line by line.
    opening = document.text[0 if front.error else front.body_start : front.body_start + 800]
    opening = _FENCED.sub("", opening)  # A sample's `status` or `date` is not the document's.
    declared = _STATUS_LINE.search(opening)
    status = str(front.get("status") or (declared[1] if declared else ""))
    is_draft = declared and declared[1].lower().startswith(("draft", "in progress", "wip"))
    if _DISCLAIMER.search(opening):
        return DocumentType.HISTORICAL
    if is_readme(document.path):
        return DocumentType.CURRENT
    if is_draft or _PAST_STATUS.match(status) or _STATUS_COLUMN.search(opening):
        return DocumentType.HISTORICAL
    if any(key in front.fields for key in ("assignee", "assignees", "ticket")):
        return DocumentType.HISTORICAL
    if front.get("last_verified") or _MAINTAINED.search(opening):
        return DocumentType.CURRENT
    if _RECORD_TITLE.search(_STANDARD.sub("standard", document.title)) or _DATE_LINE.search(
        opening
    ):
        return DocumentType.HISTORICAL
    # Site generators date every page, and give it a place in a menu.
    is_page = _is_in_a_menu(front) or any(front.get(k) is not None for k in ("layout", "draft"))
    is_dated = front.get("date") and not is_page
    return DocumentType.DATED if is_dated or _is_a_working_paper(document) else DocumentType.CURRENT


def _is_a_working_paper(document: Document) -> bool:
    """Say whether this reads as a design, a bug report or a list of finished tasks."""
    if is_for_contributors(document.path) or _TROUBLESHOOTING.search(basename(document.path)):
        return False
    sections = (_WORK_SECTION.match(heading.text) for heading in document.outline.headings)
    return (
        len({match.lastindex for match in sections if match}) > 1
        or len(_BUG_REPORT.findall(document.text)) > 2
        or len(_FINISHED_WORK.findall(document.text)) > max(2, len(document.line_starts) / 20)
    )
