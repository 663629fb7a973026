"""Makes inputs by damaging valid ones, and runs a target on them."""

from collections.abc import Iterator
from importlib import import_module
from random import Random

# Each is a module here with EXAMPLES, FRAGMENTS and `check(text)`. `check` raises on a fault, and
# otherwise says whether the parser accepted the text.
TARGETS = ("topics", "filters", "answers", "templates")
MAX_LENGTH = 3000
MAX_CORPUS = 2000
AWKWARD = "\x00\t\n\r\x1f\x7f\x85\xa0\xff²٣İßé“\u200b\u2028\ufeff\ud800😀"


def fuzz(name: str, seed: int) -> Iterator[bool]:
    """Checks one input at each step, for ever, and yields whether it was accepted."""
    target, random = import_module(f"tests.fuzz.{name}"), Random(seed)
    # Accepted inputs join the corpus, so later ones drift further from the examples.
    corpus = list(target.EXAMPLES)
    while True:
        text = random.choice(random.choice([corpus, target.EXAMPLES]))
        for _ in range(random.choice([1, 1, 1, 2, 3, 8])):
            text = _mutate(text, random, corpus, target.FRAGMENTS)[:MAX_LENGTH]
        try:
            accepted = target.check(text)
        except Exception as error:
            error.add_note(f"Target {name}, seed {seed}, input {text!a}")
            raise
        if accepted and len(corpus) < MAX_CORPUS:
            corpus.append(text)
        elif accepted:
            corpus[random.randrange(MAX_CORPUS)] = text
        yield accepted


def _mutate(text: str, random: Random, corpus: list[str], fragments: list[str]) -> str:
    start = random.randint(0, len(text))
    end = start + random.choice([0, 0, 1, 1, 2, 5, 20])
    match random.randrange(8):
        case 0:
            piece = ""
        case 1:
            piece = random.choice(AWKWARD)
        case 2:
            piece = chr(random.randrange(random.choice([0x80, 0x80, 0x3000, 0x110000])))
        case 3:
            other = random.choice(corpus)
            piece = other[random.randint(0, len(other)) :][: random.choice([3, 10, MAX_LENGTH])]
        case 4:
            piece = (text[start:end] or random.choice(fragments)) * random.choice([2, 3, 33, 500])
        case _:
            piece = random.choice(fragments)
    return text[:start] + piece + text[end:]
