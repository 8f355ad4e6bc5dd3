"""A team's repository on either forge, a shop that its selectors read, and the things that people do to both."""

import base64
import contextlib
import subprocess

import httpx
from click.testing import CliRunner

from selheal_action.cli.main import main
from tests.support.github import FakeClock, git
from tests.support.server import Reply

BRANCH = "selheal/selectors/shop.yml"
FILE, BASELINE = "selectors/shop.yml", "selectors/shop.lock.json"
SELECTORS = """\
# Read by the nightly scraper.
pages:
  books:
    url: {site}/books
    fields:
      title: h3.title  # as printed on the cover
      price: span.price
  maps:
    url: {site}/maps
    fields:
      title: h3.title
      price: span.price
"""
ADJECTIVES = "Quiet Northern Hidden Last Golden Broken Distant Winter Paper Salt Amber Narrow".split()
NOUNS = "Harbour Orchard Lantern Meadow Archive Crossing Garden Signal Island Valley Compass".split()
DOWN = Reply("<h1>Not found</h1>", 404)
HOSTILE = [
    "@reviewer and @team/maintainers",
    "Closes #1, fixes team/scrapers#1, GH-1",
    "[link](https://example.invalid) www.example.invalid",
    "![image](https://example.invalid/a.png)",
    "<img src=x> </details> <!-- selheal AAAA -->",
    "` | **bold** | ``` \\| ~~gone~~ :smile: $x$",
    "deadbeef1 [skip ci] fixes: https://example.invalid/issues/1",
    "\n::error::forged ##[group] \x1b[2J \u202e\n# Heading\n- [x] ticked",
]


def shop_page(title="h3.title", price="span.price", day=0, suffix=""):
    """Ten products, one of them new each day. A field's markup is `tag.class`, or None when the field is gone."""

    def element(markup, text):
        tag, _, name = (markup or "").partition(".")
        return f'<{tag} class="{name}">{text}</{tag}>' if markup else ""

    products = "".join(
        f'<li class="product"><a href="/p/{n}"><img src="/p/{n}.jpg" alt=""></a>'
        + element(title, f"The {ADJECTIVES[n % 12]} {NOUNS[n % 11]}{suffix}")
        + element(price, f"${8 + n * 7 % 30}.{n * 35 % 100:02}")
        + "<button>Add to basket</button></li>\n"
        for n in range(day, day + 10)
    )
    menu = "".join(f'<a href="/{name}">{name}</a> ' for name in ("books", "maps", "prints", "about", "contact"))
    return (
        "<!DOCTYPE html><html><head><title>Corner Shop</title></head><body>"
        f'<nav>{menu}</nav><main><h1>New this week</h1><ul class="products">{products}</ul></main>'
        "<footer><p>Open every day but Sunday. Orders are posted within two working days.</p></footer></body></html>"
    )


class Team:
    """`checkout` is where selheal runs. `desk` is a person's own clone."""

    def __init__(self, forge, site, folder):
        self.forge, self.site, self.folder = forge, site, folder
        self.clock = getattr(forge, "clock", FakeClock())
        self.desk, self.checkout = folder / "desk", folder / "checkout"
        credentials = base64.b64encode(f"team:{forge.own_token}".encode()).decode()
        self._authorized = ("-c", f"http.extraHeader=Authorization: Basic {credentials}")
        self.environment = {
            "GITHUB_TOKEN": forge.token,
            "GITHUB_API_URL": forge.api,
            "GITHUB_REPOSITORY": forge.repository,
        }

    def start(self):
        self.site["/books"] = self.site["/maps"] = shop_page()
        git(self.folder, "init", "--initial-branch=main", self.desk)
        self.git("remote", "add", "origin", self.forge.remote)
        self.add_file(FILE, SELECTORS, "--force")
        self.clone()
        return self

    def add_file(self, name, text=SELECTORS, *options):
        self.write(name, text.format(site=self.site.origin))
        recorded = self.selheal("baseline", name, cwd=self.desk)
        assert recorded.exit_code == 0, recorded.output
        self.push(*options)

    def git(self, *arguments, cwd=None):
        return git(cwd or self.desk, *self._authorized, *arguments)

    def write(self, name, text):
        (self.desk / name).parent.mkdir(parents=True, exist_ok=True)
        (self.desk / name).write_bytes(text.encode())

    def push(self, *options):
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "-m", "Some work")
        self.git("push", *options, "origin", "HEAD")

    def visit(self, branch):
        self.git("fetch", "origin", branch)
        self.git("checkout", "-B", branch, "FETCH_HEAD")

    def edit(self, old, new, *, branch="main", name=FILE):
        self.visit(branch)
        text = (self.desk / name).read_bytes().decode()
        assert old in text
        self.write(name, text.replace(old, new, 1))
        self.push()

    def clone(self, *options):
        """A fresh checkout, as each scheduled run has."""
        self.checkout = self.folder / f"checkout-{len(list(self.folder.iterdir()))}"
        self.git("clone", *options, self.forge.remote, self.checkout)
        return self.checkout

    def selheal(self, *arguments, cwd=None, **environment):
        return self.invoke(main, ["--traceback", *map(str, arguments)], environment, cwd)

    def invoke(self, command, arguments, environment, cwd=None, **options):
        self.clock.sleep(3600)
        with contextlib.chdir(cwd or self.checkout):
            return CliRunner().invoke(command, arguments, env=self.environment | environment, obj=self.clock, **options)

    def heal(self, *arguments, status=0, **environment):
        result = self.selheal("heal", "--pr", *arguments, **environment)
        if not isinstance(result.exception, SystemExit | None):
            raise result.exception
        assert result.exit_code == status, result.output
        return result

    def tip(self, branch=BRANCH):
        return self.git("ls-remote", "origin", f"refs/heads/{branch}").partition("\t")[0]

    def show(self, name=FILE, branch=BRANCH):
        self.git("fetch", "origin", branch)
        return subprocess.check_output(["git", "show", f"FETCH_HEAD:{name}"], cwd=self.desk).decode()

    def changed_files(self, branch=BRANCH):
        self.git("fetch", "origin", f"+{branch}:refs/theirs", "+main:refs/base")
        return self.git("diff", "--name-only", "-z", "refs/base...refs/theirs").strip("\0").split("\0")

    def call(self, method, path, **body):
        address = f"{self.forge.api}/repos/{self.forge.repository}/{path}"
        headers = {"Authorization": f"Bearer {self.forge.own_token}"}
        return httpx.request(method, address, json=body or None, headers=headers, timeout=60).raise_for_status().json()

    def pulls(self, state="open"):
        return sorted(self.call("GET", f"pulls?state={state}"), key=lambda pull: pull["number"])

    def issues(self, state="open"):
        issues = [issue for issue in self.call("GET", f"issues?state={state}") if not issue.get("pull_request")]
        return sorted(issues, key=lambda issue: issue["number"])

    @property
    def pull(self):
        (only,) = self.pulls()
        return only

    @property
    def dashboard(self):
        (only,) = self.issues()
        return only

    def close(self, item):
        self.call("PATCH", f"{'pulls' if 'head' in item else 'issues'}/{item['number']}", state="closed")

    def offered(self):
        """The fields in the open pull request's table."""
        table = self.pull["body"].split("\n\n")[0]
        return [row.split("`")[1] for row in table.splitlines()[2:]]
