"""A moderator whose browser runs no scripts: it follows links and sends the forms that it sees."""

import csv
import html
import io
import re
from html.parser import HTMLParser

from yarl import URL


class Page(HTMLParser):
    def __init__(self, status, headers, source):
        super().__init__()
        self.status, self.headers, self.source = status, headers, source
        self.tags, self.keys, self._forms, self._buttons = [], {}, {}, []
        self._form = None, {}
        self.feed(source)
        for given, own, around in self._buttons:
            action, fields = self._forms[given["form"]] if "form" in given else around
            form = given.get("formaction", action), fields | own
            self.keys[given.get("data-key") or given["value"]] = form

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        self.tags.append((tag, given))
        own = {given["name"]: given["value"]} if given.keys() >= {"name", "value"} else {}
        if tag == "form":
            self._forms[given.get("id")] = self._form = given["action"], {}
        elif tag == "input":
            self._form[1].update(own)
        elif tag == "button" and "disabled" not in given:
            self._buttons.append((given, own, self._form))
        elif tag == "a" and "data-key" in given:
            self.keys[given["data-key"]] = given["href"], None

    @property
    def text(self):
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", self.source)).split())

    @property
    def rows(self):
        return [given["data-row"] for _, given in self.tags if "data-row" in given]

    @property
    def posts(self):
        """The ids of those that a search or an author's page lists."""
        return [URL(given["href"]).query["id"] for _, given in self.tags if "data-row" in given]

    @property
    def item(self):
        return self.keys["h"][1]["item"] if "h" in self.keys else None


class Moderator:
    def __init__(self, runner, session):
        self._runner, self._session = runner, session
        self.page = None

    def request(self, path, form=None, **options):
        async def send():
            method = "GET" if form is None else "POST"
            async with self._session.request(method, path, data=form, **options) as reply:
                return Page(reply.status, reply.headers, await reply.text())

        return self._runner.run(send())

    def open(self, path="/", form=None):
        self.page = self.request(path, form)
        assert self.page.status == 200, self.page.source
        return self

    def press(self, *keys):
        """A row of the queue is pressed by its decision's id."""
        for key in keys:
            self.open(*self.page.keys[key])
        return self.page

    def send(self, key, **fields):
        """Presses a button whose form has fields to fill in. The answer may be a refusal."""
        action, given = self.page.keys[key]
        self.page = self.request(action, given | fields)
        return self.page

    def cookie(self, name):
        return next(each.value for each in self._session.cookie_jar if each.key == name)

    def export(self, path="/export.csv"):
        source = self.request(path).source.removeprefix("\ufeff")
        return list(csv.DictReader(io.StringIO(source, newline="")))
