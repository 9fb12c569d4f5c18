"""`truelore ask`."""

from argparse import Namespace

from truelore.cli.commands.query.search import read_batch
from truelore.cli.formatters.answers import render_answer
from truelore.cli.output import as_json, notice
from truelore.cli.searcher import open_searcher
from truelore.core.errors import TrueloreError
from truelore.judge import factory as choice
from truelore.project.project import Project
from truelore.retrieval.ask import run as asking


def run(project: Project, options: Namespace) -> int:
    question = " ".join(options.question).strip()
    if bool(question) == bool(options.batch):
        raise TrueloreError(
            'give either a question or --batch FILE, as in: truelore ask "how do we deploy?"'
        )
    questions = read_batch(project, options.batch) if options.batch else [question]
    judge = choice.endpoint(options.judge)
    with open_searcher(project, options) as (searcher, notices):
        mode = "hybrid" if searcher.model else "keywords"
        for question in questions:
            answer = asking.ask(searcher, question, judge)
            for message in answer.notices:
                notice(message)
            if options.json or options.batch:
                report = answer.noting(*notices).as_json() | {"question": question, "mode": mode}
                print(as_json(report), flush=True)
            else:
                print(render_answer(answer))
    return 0
