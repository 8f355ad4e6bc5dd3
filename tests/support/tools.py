"""Other tools' own engines, as judges of what a selector matches."""

import json
import shutil
import subprocess

import pytest

_RUBY = """
html, item, selectors = JSON.parse(STDIN.read)
page = Nokogiri::HTML(html)
found = selectors.map do |css|
  (item ? page.css(item).to_a : [page]).map { |node| node.css(css).map { |m| [m.text, m.to_h] } }
rescue StandardError
  nil
end
puts JSON.generate(found)
"""


def nokogiri(html, selectors, item=None):
    """For each selector, in each record, each match's text and attributes. None for a selector that it refuses."""
    if not shutil.which("ruby"):
        pytest.skip("Ruby and Nokogiri are not installed")
    command = ["ruby", "-Eutf-8", "-rjson", "-rnokogiri", "-e", _RUBY]
    return json.loads(subprocess.check_output(command, input=json.dumps([html, item, selectors]).encode()))
