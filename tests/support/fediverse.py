"""Stand-ins for Mastodon and Lemmy, for `serving`."""

import json
from urllib.parse import parse_qsl, urlsplit

TOKEN = "a-moderator-s-token"


class MastodonSite:
    """Follows its routes, both controllers of reports, `ReportService` and `ReportFilter`."""

    ACCOUNT = "1"

    def __init__(self):
        self.statuses, self.reports = {}, []

    def file_report(self, by, status, comment):
        report = {"id": str(len(self.reports) + 1), "action_taken": False, "comment": comment}
        report |= {"account": {"id": by}, "target_account": status["account"], "statuses": [status]}
        self.reports.append(report)
        return report

    def open_reports(self):
        return [each for each in self.reports if not each["action_taken"]]

    def answer(self, method, path, headers, body):
        if headers.get("Authorization") != f"Bearer {TOKEN}":
            return 401, {}, {"error": "The access token is invalid"}
        address = urlsplit(path)
        match method, *address.path.removeprefix("/api/v1/").split("/"):
            case "GET", "accounts", "verify_credentials":
                return 200, {}, {"id": self.ACCOUNT}
            case "GET", "statuses", number if number in self.statuses:
                return 200, {}, self.statuses[number]
            case "POST", "reports":
                fields = json.loads(body)
                status = self.statuses.get(fields["status_ids"][0])
                if status and status["account"]["id"] == fields["account_id"]:
                    return 200, {}, self.file_report(self.ACCOUNT, status, fields["comment"])
            case "GET", "admin", "reports":
                return 200, {}, self._page(dict(parse_qsl(address.query)))
            case "POST", "admin", "reports", number, "resolve":
                self.reports[int(number) - 1]["action_taken"] = True
                return 200, {}, self.reports[int(number) - 1]
        return 404, {}, {"error": "Record not found"}

    def _page(self, query):
        found = [each for each in self.reports if each["action_taken"] == ("resolved" in query)]
        for name in ("account", "target_account"):
            found = [each for each in found if query.get(f"{name}_id") in (None, each[name]["id"])]
        found = [each for each in found if int(each["id"]) < int(query.get("max_id", 2**63))]
        return found[::-1][: min(int(query.get("limit", 100)), 200)]


class LemmySite:
    """Follows the routes of its API's version 3, and its handlers that list, read, remove and lock.

    Lists leave out posts that are removed or deleted, and show such comments with no text.
    """

    def __init__(self):
        self.views, self.modlog, self.rounds = {"post": {}, "comment": {}}, [], 0
        self.is_moderator, self.over_limit = True, 0

    def add(self, view, **changes):
        kind = "comment" if "comment" in view else "post"
        row = view[kind] | changes
        self.views[kind][row["id"]] = view | {kind: row}
        return row

    def answer(self, method, path, headers, body):
        if self.over_limit:
            self.over_limit -= 1
            return 400, {}, {"error": "rate_limit_error"}
        address = urlsplit(path)
        kind, _, verb = address.path.removeprefix("/api/v3/").partition("/")
        fields = json.loads(body) if body else dict(parse_qsl(address.query))
        if (method, kind) == ("GET", "modlog"):
            return 200, {}, {f"removed_{each}s": self._removals(each) for each in self.views}
        if kind not in self.views:
            return 404, {}, None
        if (method, verb) == ("GET", "list"):
            return self._list(kind, fields)
        is_ours = headers.get("Authorization") == f"Bearer {TOKEN}"
        view = self.views[kind].get(int(fields["id" if method == "GET" else f"{kind}_id"]))
        if not view or (kind == "post" and _is_gone(view[kind]) and not is_ours):
            return 400, {}, {"error": f"couldnt_find_{kind}"}
        if method == "POST":
            if not is_ours:
                return 401, {}, {"error": "incorrect_login"}
            if not self.is_moderator:
                return 400, {}, {"error": "not_a_mod_or_admin"}
            if kind == "comment" and view[kind]["deleted"]:
                return 400, {}, {"error": "couldnt_update_comment"}
            state = {"remove": "removed", "lock": "locked"}[verb]
            view[kind][state] = fields[state]
            self.modlog.append(fields)
        if kind == "comment" and (thread := self.views["post"].get(view["post"]["id"])):
            view = view | {"post": thread["post"]}
        return 200, {}, {f"{kind}_view": _shown(view)}

    def _removals(self, kind):
        lines = [each for each in self.modlog if f"{kind}_id" in each and "removed" in each]
        return [{f"mod_remove_{kind}": each} for each in reversed(lines)]

    def _list(self, kind, query):
        limit, page = int(query["limit"]), int(query["page"])
        if limit > 50 or query["sort"] != "New":
            return 400, {}, {"error": f"couldnt_get_{kind}s"}
        self.rounds += (kind, page) == ("comment", 1)
        views = [v for v in self.views[kind].values() if kind == "comment" or not _is_gone(v[kind])]
        views.sort(key=lambda v: (v[kind].get("featured_local", False), v[kind]["published"]))
        return 200, {}, {f"{kind}s": [_shown(v) for v in views[::-1][(page - 1) * limit :][:limit]]}


def _is_gone(row):
    return row["removed"] or row["deleted"]


def _shown(view):
    is_blank = "comment" in view and _is_gone(view["comment"])
    return view | {"comment": view["comment"] | {"content": ""}} if is_blank else view
