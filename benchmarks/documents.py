"""Load mixed documents and ask questions of them, beside LlamaIndex reading the same files into its BM25 retriever.

python benchmarks/documents.py [--llamaindex PYTHON] [--megabytes 1 10 50] [--directory DIR]

PYTHON is the interpreter of an environment with llama-index-core, llama-index-readers-file,
llama-index-retrievers-bm25 and docx2txt. Each measurement runs in a new process, and reports CPU time without the
main imports. The generated text is split evenly among seven formats. The server replies at once.
"""

import argparse
import ctypes
import html
import json
import os
import random
import resource
import statistics
import subprocess
import sys
import textwrap
import time
from pathlib import Path
from tempfile import TemporaryDirectory

FILE_CHARACTERS = 48_000
SUFFIXES = ("pdf", "docx", "html", "md", "rst", "txt", "csv")
QUESTION_COUNT = 20


def generate_sections(seed):
    """Yield (heading, paragraphs) without end: a fictional entry, and prose from Python's reference manual."""
    from pydoc_data.topics import topics

    from claimcut.generator import generate

    prose = [" ".join(x.split()) for topic in topics.values() for x in topic.split("\n\n") if x[:1].isupper()]
    prose = [paragraph for paragraph in prose if paragraph.endswith(".")]
    generator = random.Random(seed)
    while True:
        for question in generate(20, seed=generator.randrange(10**6)):
            for document in question.documents:
                yield document.title, [document.text, *generator.sample(prose, 3)]


def write_pdf(path, sections):
    import pypdfium2
    import pypdfium2.raw as pdfium

    document, page, y = pypdfium2.PdfDocument.new(), None, 0
    for heading, paragraphs in sections:
        for size, text in [(14, heading), *((10, paragraph) for paragraph in paragraphs)]:
            y -= 8
            for line in textwrap.wrap(text, 100):
                if y < 60:
                    if page:
                        page.gen_content()
                    page, y = document.new_page(595, 842), 780
                item = pdfium.FPDFPageObj_NewTextObj(document, b"Helvetica", size)
                encoded = ctypes.create_string_buffer(f"{line}\0".encode("utf-16-le"))
                pdfium.FPDFText_SetText(item, ctypes.cast(encoded, pdfium.FPDF_WIDESTRING))
                pdfium.FPDFPageObj_Transform(item, 1, 0, 0, 1, 60, y)
                pdfium.FPDFPage_InsertObject(page, item)
                y -= size + 2
    page.gen_content()
    document.save(path)


def write_docx(path, sections):
    import docx

    document = docx.Document()
    for heading, paragraphs in sections:
        document.add_paragraph(heading)._p.style = "Heading1"
        for paragraph in paragraphs:
            document.add_paragraph(paragraph)
    document.save(path)


def format_section(suffix, heading, paragraphs):
    if suffix == "html":
        return f"<h2>{html.escape(heading)}</h2>\n" + "".join(f"<p>{html.escape(x)}</p>\n" for x in paragraphs)
    if suffix == "csv":
        cells = (paragraph.replace('"', '""') for paragraph in paragraphs)
        return "".join(f'"{heading}",{number},"{cell}"\n' for number, cell in enumerate(cells))
    title = {"md": f"## {heading}", "rst": f"{heading}\n{'=' * len(heading)}", "txt": heading}[suffix]
    return "\n\n".join([title, *(textwrap.fill(paragraph, 79) for paragraph in paragraphs)]) + "\n\n"


def write_files(directory, character_count):
    sections, file_count = generate_sections(seed=0), round(character_count / FILE_CHARACTERS / len(SUFFIXES))
    for number in range(file_count * len(SUFFIXES)):
        suffix, selected, length = SUFFIXES[number % len(SUFFIXES)], [], 0
        while length < FILE_CHARACTERS:
            selected.append(next(sections))
            length += sum(map(len, selected[-1][1]))
        path = directory / f"{number}.{suffix}"
        if suffix in ("pdf", "docx"):
            (write_pdf if suffix == "pdf" else write_docx)(path, selected)
        else:
            header = "Subject,Part,Text\n" if suffix == "csv" else ""
            path.write_text(header + "".join(format_section(suffix, *section) for section in selected), "utf-8")


def measure_claimcut(directory):
    sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
    from chat_server import chat_server

    from claimcut import ask, load_collection

    start = time.process_time()
    collection = load_collection(directory)
    if not collection.index.passages:
        raise SystemExit("The index is empty.")
    figures = {"load_seconds": time.process_time() - start}
    titles = [
        document.title.split(" (")[0] for document in random.Random(0).sample(collection.documents, QUESTION_COUNT)
    ]
    with chat_server() as server:
        # A profile follows the size in the model's name. An ungrounded reply makes the orchestrator try every run.
        for size in ("1b", "70b"):
            options = {"model": f"{server.name()}-{size}", "model_base_url": server.url}
            durations = []
            for title in titles:
                start = time.process_time()
                ask(f"Where was the founder of {title} born?", collection, **options)
                durations.append(time.process_time() - start)
                server.requests.clear()
            figures[f"{size}_median_seconds"] = statistics.median(durations[1:])
            figures[f"{size}_max_seconds"] = max(durations[1:])
    return figures


def measure_llamaindex(directory):
    from llama_index.core import SimpleDirectoryReader
    from llama_index.core.node_parser import SentenceSplitter
    from llama_index.readers.file import PDFReader  # noqa: F401 (a main import, which the reader would make later)
    from llama_index.retrievers.bm25 import BM25Retriever

    splitter = SentenceSplitter()
    splitter.split_text("This loads the tokenizers. " * 500)
    start = time.process_time()
    documents = SimpleDirectoryReader(directory, recursive=True, raise_on_error=True).load_data()
    BM25Retriever.from_defaults(nodes=splitter.get_nodes_from_documents(documents))
    return {"load_seconds": time.process_time() - start}


MEASUREMENTS = {"claimcut": measure_claimcut, "llamaindex": measure_llamaindex}


def print_measurements(directory, interpreters):
    byte_count = sum(path.stat().st_size for path in directory.rglob("*") if path.is_file())
    for name, interpreter in interpreters.items():
        command = [interpreter, __file__, "--measure", name, "--directory", directory]
        output = subprocess.check_output(command, env=os.environ | {"TEST_API_KEY": "none"})
        figures = ", ".join(f"{key} {value:.3g}" for key, value in json.loads(output.splitlines()[-1]).items())
        print(f"{byte_count / 1e6:.1f} MB of files, {name}: {figures}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--llamaindex", metavar="PYTHON")
    parser.add_argument("--megabytes", type=float, nargs="+", default=[1, 10, 50])
    parser.add_argument("--directory", type=Path, help="Measure these files instead of generated ones.")
    parser.add_argument("--measure", choices=MEASUREMENTS, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.measure:
        figures = MEASUREMENTS[arguments.measure](arguments.directory)
        print(json.dumps(figures | {"peak_gigabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6}))
        return
    interpreters = {"claimcut": sys.executable} | ({"llamaindex": arguments.llamaindex} if arguments.llamaindex else {})
    if arguments.directory:
        print_measurements(arguments.directory, interpreters)
        return
    for megabytes in arguments.megabytes:
        with TemporaryDirectory() as directory:
            write_files(Path(directory), megabytes * 1e6)
            print_measurements(Path(directory), interpreters)


if __name__ == "__main__":
    main()
