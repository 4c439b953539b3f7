import pytest

from certify.kernel.printing import show
from certify.paper.document import read_paper
from certify.paper.model import Unread


class Written:
    """A paper in a folder. A link is named by its position among those that are to be judged."""

    def __init__(self, path):
        self.paper = read_paper(path)
        self.judged = [link for link in self.paper.links if not link.given]

    @property
    def chains(self):
        return [f"{link.left} {link.relation} {link.right}" for link in self.paper.links]

    def reading(self, at=-1):
        return self.paper.read(self.judged[at])

    def goal(self, at=-1):
        reading = self.reading(at)
        return reading if isinstance(reading, Unread) else show(reading.goal).replace(" : 'outcome", "")

    def facts(self, at=-1):
        return [show(fact.formula).replace(" : 'outcome", "") for fact in self.reading(at).facts]


@pytest.fixture
def written(tmp_path):
    def write(text, **others):
        for name, content in {"main_tex": text, **others}.items():
            (tmp_path / ".".join(name.rsplit("_", 1))).write_text(content, encoding="utf-8")
        return Written(tmp_path / "main.tex")

    return write
