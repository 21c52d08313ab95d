"""The `eval` command, which measures how well a model grades quiz answers."""

import sys
from pathlib import Path
from typing import Any

import click

from reviewtool.base import limits
from reviewtool.base.errors import BadInput, ReviewError
from reviewtool.base.text import counted, printable
from reviewtool.cli.shared import print_json, read_input, review_options

_FITNESS = {
    "fit": "Fit for use (80% or more).",
    "borderline": "Borderline (60% to 80%): check its grades yourself.",
    "not fit": "Not fit for use (under 60%).",
}


@click.command()
@click.argument("file", required=False)
@click.option("--sample", is_flag=True, help="Use the 50 built-in, model-labelled answers.")
@click.option("--agent", metavar="NAME", help="The grader; by default, the one in config.toml.")
@click.option("--model", metavar="NAME", help="The model that the agent uses.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@review_options
def eval(
    file: str | None,
    sample: bool,
    agent: str | None,
    model: str | None,
    as_json: bool,
    start: Path,
    review_id: str | None,
) -> None:
    """Measure how often a model's grades agree with known ones.

    FILE is JSON Lines, or - for standard input. Each object has prompt, rubric, answer and label
    (pass, partial or fail), and may have id, code and reference. Each costs one model call, or
    more if the reply has to be mended. No review is read or changed.

    \b
    Example:
      reviewtool eval --sample --agent ollama --model qwen3
    """
    from reviewtool.base.config import config_path, load_config
    from reviewtool.llm.backends.registry import choose_agent
    from reviewtool.llm.evaluation import SAMPLE, measure, read_answers, run_trial

    if sample == bool(file):
        raise BadInput("Give either a FILE of labelled answers or --sample.")
    answers = read_answers(read_input(file or str(SAMPLE), start, limits.PAYLOAD_BYTES))
    config = load_config()
    if not (name := agent or config.agent):
        raise BadInput(f"Name the grader with --agent, or as `agent` in {config_path()}.")
    grader = choose_agent(config, name, model)

    trials, stopped = [], None
    hidden = not sys.stderr.isatty()
    with click.progressbar(answers, label="Grading", file=sys.stderr, hidden=hidden) as progress:
        for number, answer in enumerate(progress, 1):
            try:
                trials.append(run_trial(grader, answer, number))
            except ReviewError as error:
                stopped = ReviewError(f"Stopped at answer {number} of {len(answers)}. {error}")
                break
    # LLM calls cost money, so print partial results after an error, but with no overall rating.
    if trials:
        result = {
            "agent": grader.label,
            **measure(trials),
            **({"fitness": None} if stopped else {}),
        }
        result |= {"labels": "model-labelled"} if sample else {}
        if as_json:
            print_json(result)
        else:
            click.echo(printable("\n".join(_lines(result))))
    if stopped:
        raise stopped


def _lines(result: dict[str, Any]) -> list[str]:
    seconds, tokens, confusion = result["seconds"], result["tokens"], result["confusion"]
    used = [f"{n:,} {name}" for name, n in tokens.items() if n is not None] or ["not reported"]
    labelled = "model-labelled sample answer" if "labels" in result else "answer"
    # Round down, so that 79.6% is not shown as 80%, which would contradict the model's rating.
    percent = 100 * result["agreed"] // result["answers"]
    table = [["label \\ grade", *confusion["pass"]]]
    table += [[label, *row.values()] for label, row in confusion.items()]
    return [
        f"{result['agent']} on {counted(result['answers'], labelled)}",
        f"Agreement on pass or not: {result['agreed']} of {result['answers']} ({percent}%). "
        + _FITNESS.get(result["fitness"], "The run did not finish."),
        "",
        *(f"{first:<14}" + "".join(f"{cell:>10}" for cell in rest) for first, *rest in table),
        "",
        f"Latency: median {seconds['median']:.1f} s, slowest {seconds['max']:.1f} s",
        f"Tokens: {', '.join(used)}, in {counted(result['calls'], 'call')}",
        *(
            f"Disagreed on {each['id']}: labelled {each['label']}, got {each['verdict']}"
            for each in result["disagreements"]
        ),
    ]
