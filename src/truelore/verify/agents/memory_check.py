"""Check the notes that agents keep about this project. They are only ever read."""

from contextlib import closing

from truelore.core.errors import DocumentError
from truelore.documents.document import Document, read_bytes
from truelore.project.paths import name_of
from truelore.project.project import Project
from truelore.verify.agents import memory
from truelore.verify.check_documents import DocumentCheck
from truelore.verify.claims import parsed_document


def run(project: Project, strict: bool) -> DocumentCheck:
    notes: dict[str, memory.Note] = {}
    errors: dict[str, DocumentError] = {}
    for path, modified in memory.files(project).items():
        name = name_of(project.root, path)
        try:
            notes[path] = memory.Note(Document(name, read_bytes(project.root, path)), modified)
        except DocumentError as error:
            errors[name] = error
    with closing(memory.NoteCheckout(project, [*notes.values()])) as checkout:
        check = DocumentCheck(checkout, strict)
        for name, failure in errors.items():
            check.admit(name, parsed_document.unreadable(failure))
        if notes and (past := check.verifier.history):
            check.verifier.history = memory.NoteHistory(past, [*notes.values()])
        statements = []
        for path, note in notes.items():
            # An agent wrote the front matter, and reads it whether or not it is YAML.
            parsed = parsed_document.of_document(note.document)._replace(problem=None)
            for each in check.admit(note.document.path, parsed):
                if claim := memory.about_project(each.claim, path, project.root):
                    statements.append(each._replace(document=note.alias, claim=claim))
        names = {note.alias: note.document.path for note in notes.values()}
        findings = check.verifier.assess(statements, thorough=strict)
        check.record(statements, [f._replace(file=names[f.file], fixable=False) for f in findings])
    return check
