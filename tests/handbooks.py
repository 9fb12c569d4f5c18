"""A project with an approved folder beside it, and pages to fill that with."""

import os
import random

import databases
from folders import Folder

REFUNDS = "# Refunds\n\nRefunds reach the customer's card within 5 days of approval.\n"
KEYS = "# Signing keys\n\nSigning keys rotate every 90 days, and the platform team does it.\n"
LAUNCH = "The launch of the zebrafinch tariff is planned for the ninth of March."

_THINGS = """
    invoice ledger voucher pallet manifest permit tariff parcel contract warranty lease badge
    backup cluster gateway certificate queue schema replica firewall laptop printer forklift
    roster payslip bonus pension visa itinerary receipt budget forecast survey brochure banner
    sample recipe allergen freezer boiler lift alarm locker uniform helmet ladder cable meter
""".split()
_TEAMS = "finance legal support design platform security sales warehouse payroll travel".split()
_VERBS = "reviews signs archives renews inspects publishes counts labels replaces audits".split()


def page(number, edition=0):
    choose = random.Random(number)
    lines = [
        f"The {choose.choice(_TEAMS)} team {choose.choice(_VERBS)} each {a} and its {b} "
        f"before the {c} is due, every {choose.randint(2, 60) + edition} days."
        for a, b, c in (choose.sample(_THINGS, 3) for _ in range(4))
    ]
    return f"# Procedure {number}\n\n" + "\n\n".join(lines) + f"\n\nThis is edition{edition}.\n"


def pages(count, edition=0):
    return {f"p{number}.md": page(number, edition) for number in range(count)}


class Team(Folder):
    def __init__(self, path):
        super().__init__(path / "project")
        self.source = Folder(path / "handbook")

    def approve(self, files, *options):
        self.source.write(files)
        self.report("source", "add", self.source.path, *options)
        return self

    def refresh(self, files=None, decision="promoted", *options):
        self.source.write(files or {})
        code = {"promoted": 0, "unchanged": 0, "failed": 2}.get(decision, 1)
        receipt = self.report("refresh", *options, code=code)
        assert receipt["decision"] == decision, receipt
        return receipt

    def release(self, files, *options):
        return self.approve(files, *options).refresh()

    def said(self, query, *options):
        return "\n".join(hit["text"] for hit in self.hits(query, *options))


def failed(receipt):
    return [gate["name"] for gate in receipt["gates"] if not gate["passed"]]


def holding(word, *folders):
    """Return the files, here and in the home folder, whose bytes hold a word. Git's own do.

    With a database, its tables and indexes count too.
    """
    url = os.environ.get("TRUELORE_DATABASE_URL")
    found = databases.holding(url, word.encode()) if url else []
    for top in (os.environ["HOME"], *(folder.path for folder in folders)):
        for parent, _, names in os.walk(top):
            for path in (os.path.join(parent, name) for name in names):
                with open(path, "rb") as file:
                    if word.encode() in file.read().lower():
                        found.append(path)
    return found
