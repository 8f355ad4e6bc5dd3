"""Repair old releases of recipe-scrapers: import each on a site's old page, heal it on the new one, and run it.

CORPUS is a corpus folder, and WHEELS holds the releases. Each site gets the one nearest in date to its old page.
"""

import ast
import gzip
import json
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from contextlib import chdir
from datetime import date
from pathlib import Path

import click
from click.testing import CliRunner

from benchmarks.accuracy import corpus
from selheal_action.cli.main import main as selheal
from selheal_action.files.source import load_source
from selheal_action.page.selector import Selector

FOLDS = 4
FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
FILE = Path("selectors/site.yml")
OUTCOMES = ("right", "wrong", "left")


@click.command(help=__doc__)
@click.argument("folder", metavar="CORPUS", type=FOLDER)
@click.argument("wheels", type=FOLDER)
@click.option("--python", default=sys.executable, help="A Python that has what those releases need.")
@click.option("--rankers", type=FOLDER, help="A folder of fold-N.npz: the ranker that saw no site of fold N.")
@click.option("--only", default="", help="Just the cases whose name this pattern is found in, and keep their files.")
def main(folder, wheels, python, rankers, only):
    releases, totals = list(map(zipfile.ZipFile, sorted(wheels.glob("*.whl")))), Counter()
    for case in corpus.load(folder):
        old = json.loads((folder / case.id / "case.json").read_bytes())["before"][0]
        found = (
            re.search(only, case.id)
            and old.get("repo", "").endswith("/recipe-scrapers")
            and scraper_for(case, old, releases)
        )
        if not found:
            continue
        options = ["--ranker", str(rankers / f"fold-{case.fold(FOLDS)}.npz")] if rankers else []
        work = Path(tempfile.mkdtemp(prefix=f"{case.id}-"))
        with chdir(work):
            for name, in_python, in_yaml in Trial(case, *found, python, options).outcomes():
                click.echo(f"{case.id:<32}{name:<14}Python: {in_python:<14}selector file: {in_yaml}")
                totals.update([("python", in_python), ("yaml", in_yaml)])
        click.echo(work) if only else shutil.rmtree(work)
    broken = sum(totals["python", outcome] for outcome in OUTCOMES)
    click.echo(f"\n{broken} fields worked on the old page, and broke on the new")
    for kind, title in (("python", "in Python"), ("yaml", "as a selector file")):
        click.echo(f"{title:<20}" + "".join(f"{totals[kind, each]:>4} {each}" for each in OUTCOMES))
    click.echo(f"{totals['python', 'needless']} that still worked in Python were made wrong")


def scraper_for(case, old, releases):
    """The release, the site's module in it, and those of the case's fields that it reads with Beautiful Soup."""
    host = re.compile(rf"""return f?["'](?:www\.)?{re.escape(case.site.split(".")[0])}\.""")
    day = date.fromisoformat(old["date"])
    for release in sorted(releases, key=lambda each: abs(date(*max(i.date_time for i in each.infolist())[:3]) - day)):
        for name in release.namelist():
            if re.fullmatch(r"recipe_scrapers/[a-z]\w+\.py", name) and host.search(text := release.read(name).decode()):
                methods = {n.name: ast.unparse(n) for n in ast.walk(ast.parse(text)) if isinstance(n, ast.FunctionDef)}
                fields = [
                    field.name
                    for field in case.after.fields
                    if field.answers and ".soup" in methods.get(field.name, "")
                ]
                return fields and (release, Path(name).stem, fields)
    return None


class Trial:
    def __init__(self, case, release, module, fields, python, options):
        self.case, self.fields, self.options = case, fields, options
        self.command = [python, "scrape.py", module, "page.html", "answers.json"]
        self.code = Path(f"recipe_scrapers/{module}.py")
        release.extractall(members=[name for name in release.namelist() if name.endswith(".py")])
        # Its own imports every site's module, which takes most of the time.
        Path("recipe_scrapers/__init__.py").write_text("")
        shutil.copy(Path(__file__).with_name("scrape.py"), "scrape.py")

    def outcomes(self):
        show(self.case.before)
        run("import", "--write", str(FILE), "--", *self.command, *self.fields)
        self.fields = self.right(self.case.before)
        if not self.fields:
            return
        show(self.case.after)
        try:
            unbroken, old = self.scrape(), self.methods()
        except subprocess.CalledProcessError:
            click.echo(f"{self.case.id:<32}left out: its class can't be made on the new page, whatever its selectors")
            return
        run("heal", str(FILE), *self.options)
        new = self.methods()
        right = unbroken if new == old else self.scrape()
        in_yaml = self.as_selector_file() if set(self.fields) - set(unbroken) else {}
        for name in self.fields:
            if name not in unbroken:
                yield name, "right" if name in right else "wrong" if new[name] != old[name] else "left", in_yaml[name]
            elif name not in right:
                yield name, "needless", ""

    def scrape(self):
        subprocess.run(
            [*self.command, *self.fields], check=True, capture_output=True, env={"PYTHONDONTWRITEBYTECODE": "1"}
        )
        return self.right(self.case.after)

    def right(self, side):
        got, document = json.loads(Path("answers.json").read_bytes()), side.documents()[0]
        fields = (field for field in side.fields if field.name in self.fields)
        return [
            f.name for f in fields if any(agrees(f.name, got[f.name], each) for each in corpus.answers(f, document))
        ]

    def methods(self):
        nodes = ast.walk(ast.parse(self.code.read_bytes()))
        return {node.name: ast.dump(node) for node in nodes if isinstance(node, ast.FunctionDef)}

    def as_selector_file(self):
        """With the corpus's own selectors. One that still works, where the scraper's broke, counts as right."""
        path, document = Path("selectors/plain.yml"), self.case.after.documents()[0]
        old = {field.name: field.answers[0] for field in self.case.before.fields if field.name in self.fields}
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps({"pages": {"recipe": {"url": "../page.html", "fields": old}}}))
        show(self.case.before)
        run("baseline", str(path))
        show(self.case.after)
        run("heal", str(path), *self.options)
        new, outcomes = load_source(path).pages["recipe"].fields, {}
        for field in (field for field in self.case.after.fields if field.name in old):
            selector = new[field.name].selector
            values = [match.value for match in selector.matches(document.root)]
            is_right = any(each.agreement(values) >= corpus.PROSE_F1 for each in corpus.answers(field, document))
            outcomes[field.name] = (
                "right" if is_right else "left" if selector == Selector.parse(old[field.name]) else "wrong"
            )
        return outcomes


def show(side):
    """The corpus is in UTF-8, whatever a page declares, and a byte order mark says so."""
    Path("page.html").write_bytes(gzip.decompress(side.paths[0].read_bytes()).decode("utf-8-sig").encode("utf-8-sig"))


def run(*arguments):
    result = CliRunner().invoke(selheal, ["--traceback", *arguments], catch_exceptions=False)
    with Path("selheal.log").open("a", encoding="utf-8") as log:
        log.write(result.output)


def agrees(name, got, answer):
    """A scraper joins steps, and turns times and yields into numbers."""
    if not got:
        return False
    if name.endswith("_time") or name == "yields":
        numbers = [int(each) for each in re.findall(r"\d+", " ".join(answer.shown))]
        minutes = [60 * hours + sum(numbers[1:2]) for hours in numbers[:1] if name != "yields"]
        return int((re.findall(r"\d+", str(got)) or [-1])[0]) in (*numbers, *minutes)
    values = got if isinstance(got, list) else [str(got)]
    if name == "instructions" or answer.prose:
        return corpus.Answer(answer.matches, prose=True).agreement(values) >= corpus.PROSE_F1
    return answer.agreement([value for value in values if str(value).strip()]) == 1


if __name__ == "__main__":
    main()
