import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def checkout(tmp_path_factory):
    """The project as it is now, edits included, as the one commit of a repository of its own."""
    copy = tmp_path_factory.mktemp("selheal")
    ignored = (ROOT / ".gitignore").read_text().replace("/", "").split()
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".git", *ignored), dirs_exist_ok=True)
    for arguments in (["init"], ["add", "."], ["commit", "--message", "Copy the project"]):
        subprocess.run(["git", *arguments], cwd=copy, check=True, capture_output=True)
    return copy
