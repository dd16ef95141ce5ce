"""Measure which planted faults `lint` catches, how many true sentences it flags, and its time on a long report.

python benchmarks/lint.py ASQA_FILE LOG

It needs `claimcut[nli]`. A true sentence is one that the NLI model finds entailed by a document. They come from LOG, a
run of `single_cited_call` on ASQA_FILE, which lint had no part in; and from the set's own long answers.
"""

import random
import re
import sys
import time
from collections import defaultdict
from statistics import fmean

from inspect_ai.log import read_eval_log_samples

from claimcut.data import load_questions
from claimcut.documents.collection import build_collection
from claimcut.graph_server import sentence_spans
from claimcut.graph_server.tokenization import find_names, get_stems, tokenize_words
from claimcut.scorers.entailment import check_entailment
from claimcut.solvers.cited_answers import CitedAnswer
from claimcut.writing.lint.rules import lint_markdown
from claimcut.writing.markdown import format_text

INVENTED_FACTS = (
    "later received a national award",
    "was sued over unpaid taxes",
    "inspired a popular board game",
    "caused a diplomatic dispute",
    "was banned by the government",
)
LONG_REPORT_WORDS = 5000


def plant_faults(sentence, documents, rng):
    """Yield (kind, faulty sentence). A replacement name comes from the same question's documents."""
    if numbers := list(re.finditer(r"\d+", sentence)):
        number = rng.choice(numbers)
        yield "number", f"{sentence[: number.start()]}{int(number[0]) + rng.randint(1, 9)}{sentence[number.end() :]}"
    spans = [(start, end) for start, end in find_names(sentence) if start or " " in sentence[:end]]
    names = [one.text[start:end] for one in documents for start, end in find_names(one.text) if start]
    names = [name for name in names if " " in name and set(tokenize_words(name)).isdisjoint(tokenize_words(sentence))]
    if spans and names:
        start, end = rng.choice(spans)
        yield "name", sentence[:start] + rng.choice(names) + sentence[end:]
    negated = re.sub(r" (?:not|never)\b", "", sentence, count=1)
    if negated == sentence:
        negated = re.sub(r"\b(is|was|are|were|has|have|can|will)\b", r"\1 not", sentence, count=1)
    if negated != sentence:
        yield "negation", negated
    if spans:
        yield "invented sentence", f"{sentence[slice(*spans[0])]} {rng.choice(INVENTED_FACTS)}."
    yield "invented clause", f"{sentence.rstrip('.')}, and it {rng.choice(INVENTED_FACTS)}."


def cite_sentence(sentence, document):
    return f"{format_text(sentence)}[^{document.document}]"


def lint_sentences(cited_sentences, collection):
    definitions = [f"[^{index}]: {file.name}" for index, file in enumerate(collection.files)]
    return lint_markdown("\n\n".join([*cited_sentences, *definitions]), collection)


def list_true_sentences(questions, samples):
    """Yield (origin, question, sentence, index of the document that entails it)."""
    for sample in samples:
        question = questions[str(sample.id)]
        documents, reference = build_collection(question.documents).documents, question.answers[0]
        texts = {
            "model": [sentence.text for sentence in CitedAnswer(**sample.store[CitedAnswer.key]).sentences],
            "reference": [reference[start:end] for start, end in sentence_spans(reference)],
        }
        for origin, sentences in texts.items():
            for sentence in dict.fromkeys(sentences):
                document = max(documents, key=lambda one: len(get_stems(sentence) & get_stems(one.titled_text)))
                if check_entailment([document], sentence):
                    yield origin, question, sentence, document.document


def measure_rates(true_sentences):
    flags, rng = defaultdict(list), random.Random(0)
    for origin, question, sentence, index in true_sentences:
        collection = build_collection(question.documents)
        for kind, text in [("true", sentence), *plant_faults(sentence, collection.documents, rng)]:
            findings = lint_sentences([cite_sentence(text, collection.documents[index])], collection)
            flags[origin, kind].append(any(finding.rule == "unsupported" for finding in findings))
            if kind != "true":
                flags[origin, "all planted"].append(flags[origin, kind][-1])
    for (origin, kind), values in sorted(flags.items()):
        print(f"{origin:10} {kind:18} flagged {sum(values):4} of {len(values):4} ({fmean(values):.1%})")


def measure_time(questions):
    collection = build_collection(document for question in questions.values() for document in question.documents)
    sentences, word_count = [], 0
    for document in collection.documents:
        if word_count < LONG_REPORT_WORDS:
            sentences.append(cite_sentence(text := document.sentences[-1].text, document))
            word_count += len(text.split())
    start = time.process_time()
    lint_sentences(sentences, collection)
    print(f"{word_count} words against {len(collection.files)} documents: {time.process_time() - start:.2f} s of CPU")


if __name__ == "__main__":
    questions_by_id = {question.id: question for question in load_questions(sys.argv[1])}
    measure_rates(list_true_sentences(questions_by_id, read_eval_log_samples(sys.argv[2])))
    measure_time(questions_by_id)
