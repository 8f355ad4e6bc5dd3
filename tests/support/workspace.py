"""A folder with one selector file, in which the real commands run."""

import json
import re
import subprocess
import sys
from contextlib import chdir
from dataclasses import dataclass

from click.testing import CliRunner

from selheal_action.cli.main import main
from tests.support import newsroom


def with_two_times():
    """A redesign on a later day, in which each story has two times and nothing says which one is the old field."""
    times = iter(newsroom.front_values(9)["time"])
    page = newsroom.front_page(rehash=True, day=5)
    return re.sub("</time>", lambda _: f"</time> <time>{next(times)}</time>", page)


@dataclass
class Outcome:
    status: int
    output: str
    report: dict

    @property
    def rows(self):
        return {f"{row['page']}.{row['field']}": row for row in self.report["fields"]}

    @property
    def statuses(self):
        return {name: row["status"] for name, row in self.rows.items()}

    def why(self, name):
        return "; ".join(self.rows[name]["reasons"])


class Workspace:
    def __init__(self, folder):
        self.root = folder / "work"
        self.report = folder / "report.json"
        self.file = self.root / "selectors" / "news.yml"
        self.baseline = self.file.with_suffix(".lock.json")
        self.file.parent.mkdir(parents=True)

    @classmethod
    def recorded(cls, folder, source=None, front=None):
        """The news site's front page, saved, with its baseline."""
        workspace = cls(folder)
        workspace.save(front or newsroom.front_page())
        workspace.write(source or newsroom.selector_file("front.html"))
        outcome = workspace.run("baseline")
        assert outcome.status == 0, outcome.output
        return workspace

    def write(self, source):
        self.file.write_bytes(source.encode())

    def edit(self, old, new):
        source = self.file.read_bytes().decode()
        assert old in source
        self.write(source.replace(old, new))

    def save(self, html, name="front.html"):
        (self.file.parent / name).write_text(html, "utf-8")

    def run(self, *arguments, typed=None):
        self.report.unlink(missing_ok=True)
        with chdir(self.root):
            result = CliRunner().invoke(main, [*map(str, arguments), "--json", str(self.report)], input=typed)
        assert "which is a bug" not in result.output, result.output
        report = json.loads(self.report.read_bytes()) if self.report.exists() else {"fields": []}
        return Outcome(result.exit_code, result.output, report)

    def start(self, *arguments, prelude=""):
        """The command in a process of its own, after some lines of Python."""
        script = f"{prelude}\nfrom selheal_action.cli.main import main\nmain()"
        return subprocess.Popen(
            [sys.executable, "-B", "-c", script, *arguments],
            cwd=self.root,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

    def git(self, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
        return subprocess.check_output(["git", *identity, *arguments], cwd=self.root, text=True)

    def commit(self):
        self.git("init", "--quiet")
        self.git("add", ".")
        self.git("commit", "--quiet", "--message", "Save")

    def contents(self):
        """Every file's bytes, but for git's own."""
        files = (path for path in self.root.rglob("*") if path.is_file() and ".git" not in path.parts)
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in files}

    def entries(self, page="front"):
        return json.loads(self.baseline.read_bytes())["pages"][page]["fields"]
