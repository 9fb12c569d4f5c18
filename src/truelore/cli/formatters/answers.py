"""An answer for a person or an agent: its sentences, and then where each comes from."""

from truelore.cli.formatters.hits import label
from truelore.cli.output import one_line, plain, styled
from truelore.retrieval.ask.answer import Answer
from truelore.retrieval.hits import Hit, origin


def render_answer(answer: Answer) -> str:
    if not answer.parts:
        nearest = ["Nearest:", *(f"  {_place(hit)}" for hit in answer.nearest)]
        opening = f"No answer in the documents (judge: {one_line(answer.judge)})."
        return "\n".join([opening, *nearest * bool(answer.nearest)])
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
    place = styled(f"{one_line(hit.path)}:{hit.line}", "bold")
    age = f" ({one_line(origin(hit.source, hit.age))})" if hit.age else ""
    return f"{place} {label(hit.verdict)} {one_line(hit.heading)}".rstrip() + age
