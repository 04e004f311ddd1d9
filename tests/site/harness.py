"""Building, serving and opening the site, for the browser tests and the benchmark."""

import ast
import gzip
import os
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import cache
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import nbformat

ROOT = Path(__file__).parents[2]
SUB_PATH = "/teams/audio/lpai/"
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)


def jupyter_book(source, out, **variables):
    """Run the documented build. The site is ``out/_build/html``."""
    main = "from jupyter_book.cli.main import main; main()"
    command = [sys.executable, "-c", main, "build", "-W", "--keep-going", "--all"]
    return subprocess.run(
        [*command, "--path-output", out, source],
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )


def built_site(scratch):
    """The site that ``LPAIKIT_SITE`` names, or else a new build in ``scratch``."""
    if named := os.environ.get("LPAIKIT_SITE"):
        assert Path(named, "index.html").is_file(), f"LPAIKIT_SITE={named} is not a built site"
        return Path(named).resolve()
    done = jupyter_book(ROOT, scratch)
    assert done.returncode == 0, done.stdout[-4000:]
    return Path(scratch, "_build", "html")


@cache
def _gzipped(path):
    return gzip.compress(path.read_bytes(), 6)


class _Handler(SimpleHTTPRequestHandler):
    """A poor server: it has no content type for .wasm, and sets no caching headers."""

    def translate_path(self, path):
        inside = path.startswith(SUB_PATH) and not path.endswith(tuple(self.server.missing))
        return super().translate_path(path.removeprefix(SUB_PATH[:-1]) if inside else "/absent")

    def guess_type(self, path):
        return "application/octet-stream" if path.endswith(".wasm") else super().guess_type(path)

    def do_GET(self):
        path = Path(self.translate_path(self.path))
        if not (self.server.gzips and path.is_file()) or "If-Modified-Since" in self.headers:
            return super().do_GET()
        body = _gzipped(path)
        self.server.bytes_sent += len(body)
        self.send_response(200)
        self.send_header("Content-Type", self.guess_type(path.name))
        self.send_header("Content-Encoding", "gzip")
        self.send_header("Last-Modified", self.date_time_string(path.stat().st_mtime))
        self.end_headers()
        return self.wfile.write(body)

    def log_request(self, code="-", size="-"):
        self.server.requests.append((self.path, int(code)))

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, request, address):
        if not isinstance(sys.exception(), ConnectionError):  # the page was closed
            super().handle_error(request, address)


@contextmanager
def serving(site, missing=(), gzips=False):
    """Serve a site under a sub-path. Files whose names end as in ``missing`` are not found."""
    with _Server(("127.0.0.1", 0), lambda *a: _Handler(*a, directory=site)) as server:
        server.missing, server.gzips, server.requests, server.bytes_sent = missing, gzips, [], 0
        server.url = f"http://127.0.0.1:{server.server_port}{SUB_PATH}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def settle(page):
    """Wait until Python has answered everything, and the page has drawn the answers."""
    page.evaluate(
        """async () => {
          for (let quiet = 0; quiet < 3; ) {
            await new Promise(requestAnimationFrame);
            quiet = document.documentElement.hasAttribute("data-python-busy") ? 0 : quiet + 1;
          }
        }"""
    )


def wait_until_live(page):
    """Every explorer on the page has started, and none has failed."""
    waiting = page.locator(".lpai-live:is([data-state=static], [data-state=starting])")
    waiting.first.wait_for(state="detached", timeout=120_000)
    failures = page.locator(".lpai-live[data-state=failed] > .lpai-status").all_inner_texts()
    assert not failures, failures
    return page


def tagged(tag):
    """Each cell of the book that has the tag, with its page's path in the site."""
    for path in sorted([*ROOT.glob("notebooks/*.ipynb"), *ROOT.glob("book/*.ipynb")]):
        for cell in nbformat.read(path, 4).cells:
            if tag in cell.metadata.get("tags", ()):
                yield path.relative_to(ROOT).with_suffix(".html").as_posix(), cell


def evaluate(source):
    """The value of a cell's last line, in this Python."""
    *body, last = ast.parse(source).body
    namespace = {}
    exec(compile(ast.Module(body, []), "<cell>", "exec"), namespace)
    return eval(compile(ast.Expression(last.value), "<cell>", "eval"), namespace)
