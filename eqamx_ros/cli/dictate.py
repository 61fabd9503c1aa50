"""`eqamx dictate`: what a speech recogniser does to a question file."""

from pathlib import Path
from typing import Annotated

import typer

from eqamx_ros.cli.options import Encoders, Model, Vocabulary
from eqamx_ros.core.errors import InputError, SetupError
from eqamx_ros.core.files import refuse_overwrite
from eqamx_ros.core.resources import resource
from eqamx_ros.core.vocabulary import read_vocabulary


def dictate(
    questions: Annotated[Path, typer.Argument(help="A question file.")],
    out: Annotated[Path, typer.Option(help="The question file of transcripts to write, for `eqamx eval`.")],
    limit: Annotated[int, typer.Option(min=1, help="How many questions to speak, from the first.")] = 120,
    recogniser: Annotated[str, typer.Option(help="A Whisper model on the hub.")] = "openai/whisper-tiny",
    force: Annotated[bool, typer.Option("--force", help="Replace --out if it exists.")] = False,
    model: Model = None,
    vocabulary: Vocabulary = None,
    encoders: Encoders = None,
) -> None:
    """Speak questions with Piper, transcribe them with Whisper, and count those that keep their meaning."""
    from eqamx_ros.data.questions import read_questions

    if out.suffix != ".jsonl" or out.resolve() == questions.resolve():
        raise InputError(f"cannot write the transcripts to {out}; give --out a new name that ends in .jsonl")
    refuse_overwrite(out, force)
    asked = read_questions(questions)[:limit]
    known = read_vocabulary(vocabulary or resource("config") / "vocabulary.txt")
    try:
        from eqamx_ros.evaluation.dictation import Dictation
        from eqamx_ros.evaluation.transcripts import error_rate, load_reader, write_transcripts
    except ModuleNotFoundError as error:
        raise SetupError(
            f'dictation needs {error.name}; run `pip install ".[speech]"` in the checkout'
        ) from error
    read, hear = load_reader(model or resource("models"), known, encoders), Dictation(recogniser)
    said, heard = [question.text for question in asked], []
    for text in said:
        heard.append(hear(text))
        if error_rate([text], heard[-1:]):
            print(f"said:  {text}\nheard: {heard[-1]}", flush=True)
    write_transcripts(out, asked, heard)
    same = sum(read(one) == read(other) for one, other in zip(said, heard, strict=True))
    print(
        f"Word error rate {error_rate(said, heard):.1%}; {same} of {len(said)} are read the same. Wrote {out}"
    )
