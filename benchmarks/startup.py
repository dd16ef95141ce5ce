"""Wall time of short commands, and of `ask` on a 10 MB collection with a scripted model. Best of three."""

import random
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
from chat_server import chat_server

from claimcut.generator import generate

ENTRY_POINT = """
import time, inspect_ai
start = time.perf_counter()
import claimcut._registry
print(time.perf_counter() - start)
"""
ASK_IMPORTS = """
from claimcut.garbage_collection import pause_garbage_collection
with pause_garbage_collection(freeze=True):
    import claimcut.api
"""


def measure_best_time(*command):
    def measure_time():
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True, env=ENVIRONMENT)
        return time.perf_counter() - start

    return min(measure_time() for _ in range(3))


def write_collection(directory, size):
    paragraphs = [document.text for question in generate(500, seed=7) for document in question.documents]
    generator = random.Random(0)
    for number in range(size // 10_000):
        text = "\n\n".join(
            f"{paragraph} Entry {generator.random()}." for paragraph in generator.sample(paragraphs, 100)
        )
        (directory / f"{number}.txt").write_text(text[:10_000])
    (directory / "labs.txt").write_text("Halden Labs was founded by Mara Voss.\n\nMara Voss was born in Oslo.")


if __name__ == "__main__":
    ENVIRONMENT = {"PATH": str(Path(sys.executable).parent), "HOME": str(Path.home()), "TEST_API_KEY": "none"}
    print(f"claimcut --help: {measure_best_time('claimcut', '--help'):.2f} s")
    print(f"The imports of claimcut ask: {measure_best_time(sys.executable, '-c', ASK_IMPORTS):.2f} s")
    entry_point_seconds = min(float(subprocess.check_output([sys.executable, "-c", ENTRY_POINT])) for _ in range(3))
    print(f"The entry point adds to inspect: {entry_point_seconds:.2f} s")
    with chat_server() as server:
        options = ["--model", server.name(), "--model-base-url", server.url, "--context", "routes", "--reply", "short"]
        for size in (10_000, 1_000_000, 10_000_000):
            with TemporaryDirectory() as directory:
                write_collection(Path(directory), size)
                seconds = measure_best_time(
                    "claimcut", "ask", "Where was the founder of Halden Labs born?", directory, *options
                )
                print(f"claimcut ask on {size / 1e6:g} MB: {seconds:.1f} s")
