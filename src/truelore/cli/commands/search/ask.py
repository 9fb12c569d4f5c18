"""`truelore ask`."""

from argparse import ArgumentParser, Namespace

from truelore.cli.formatters.answers import render_answer
from truelore.cli.input_files import read_batch
from truelore.cli.options import JUDGES, add_access, add_json
from truelore.cli.output import as_json, notice
from truelore.cli.searcher import open_searcher
from truelore.core.errors import TrueloreError
from truelore.judge import factory
from truelore.models import reader_loading
from truelore.models.reader import Reader
from truelore.project.project import Project
from truelore.retrieval.ask.run import ask

EXAMPLES = ('ask "how often do signing keys rotate?"', "ask --batch questions.txt")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("question", nargs="*", metavar="QUESTION", help="plain words; nothing in it is syntax")
    add("--judge", choices=JUDGES, help="who writes the answer (default: local, which quotes)")
    add("--keywords", action="store_true", help="go by keywords alone, and load no local model")
    add("--batch", metavar="FILE", help="one question a line (- is stdin); prints JSON lines")
    add_access(parser)
    add_json(parser)


def run(project: Project, options: Namespace) -> int:
    question = " ".join(options.question).strip()
    if bool(question) == bool(options.batch):
        raise TrueloreError(
            'give either a question or --batch FILE, as in: truelore ask "how do we deploy?"'
        )
    questions = read_batch(project, options.batch) if options.batch else [question]
    judge = factory.model_judge(project, options.judge, notice)
    with open_searcher(project, options) as (searcher, notices):
        mode = "hybrid" if searcher.model else "keywords"
        reader = None if searcher.is_empty else _reader(project, options, notices)
        for question in questions:
            answer = ask(searcher, question, reader, judge)
            for message in answer.notices:
                notice(message)
            if options.json or options.batch:
                report = answer.with_notices(*notices).as_json() | {
                    "question": question,
                    "mode": mode,
                }
                print(as_json(report), flush=True)
            else:
                print(render_answer(answer))
    return 0


def _reader(project: Project, options: Namespace, notices: list[str]) -> Reader | None:
    def notify(message: str) -> None:
        notices.append(message)
        notice(message)

    if project.config.embeddings and not options.keywords:
        return reader_loading.load(notify, wait=bool(options.batch))
    cause = "--keywords was given" if options.keywords else "`embeddings` is off in the settings"
    notify(reader_loading.without_reader(cause))
    return None
