"""The answer of `ask` as text: its sentences, and then their citations."""

from truelore.cli.formatters.hits import headline
from truelore.cli.output import one_line, plain
from truelore.retrieval.ask.answer import LOCAL, Answer
from truelore.retrieval.hits import Hit, describe_origin


def render_answer(answer: Answer) -> str:
    if not answer.parts:
        lines = [f"No answer in the documents (judge: {one_line(answer.judge)})."]
        if answer.nearest:
            lines += ["Nearest:", *(f"  {_place(hit)}" for hit in answer.nearest)]
            if answer.judge == LOCAL:
                lines.append("A language model may find more in them: add --judge NAME.")
        return "\n".join(lines)
    lines = answer.opening
    for part in answer.parts:
        gap = "\n" if part.text.endswith("```") else " "
        lines.append(f"{plain(part.text)}{gap}[{part.sentences[0].citation + 1}]")
    used = {each.citation for part in answer.parts for each in part.sentences}
    places = dict(enumerate(map(_place, answer.citations)))
    lines += ["", *(f"[{number + 1}] {places.pop(number)}" for number in sorted(used))]
    lines += [f"See also {place}" for place in places.values()]
    return "\n".join([*lines, f"(judge: {one_line(answer.judge)})"])


def _place(hit: Hit) -> str:
    age = f" ({one_line(describe_origin(hit.source, hit.age))})" if hit.age else ""
    return headline(hit) + age
