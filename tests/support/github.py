"""A stand-in for GitHub, which the real `gh` reaches over a Unix socket.

It enforces GitHub's rules on paging, on lines, on drafts and on one's own pull request. Starting
`gh` is slow, so a test may put `GitHub.run_gh` in place of `subprocess.run` to answer in process.
"""

import json
import re
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import cache
from http.server import BaseHTTPRequestHandler
from itertools import count
from pathlib import Path
from socketserver import UnixStreamServer
from urllib.parse import parse_qs, urlsplit

from tests.support.repo import Repo

HOST = "github.localhost"
URL = f"http://{HOST}/acme/shop/pull/7"


@cache
def schema():
    from graphql import build_schema

    return build_schema(Path(__file__).with_suffix(".graphql").read_text())


@cache
def validated(query):
    from graphql import parse, validate

    document = parse(query)
    assert validate(schema(), document) == []
    return document


def paged(nodes):
    def page(_, first, after=None):
        assert first <= 100, "Requesting more than 100 records exceeds the limit"
        end = int(after or 0) + first
        info = {"hasNextPage": end < len(nodes), "endCursor": str(end)}
        return {"nodes": nodes[end - first : end], "pageInfo": info}

    return page


class GitHub:
    """Pull request 7, of the branch that is checked out in `repo`, into main."""

    def __init__(self, repo):
        self.repo, self.branch = repo, repo.git("branch", "--show-current")
        self.remote = Repo(repo.root.parent / "acme" / "shop.git")
        repo.git("init", "-q", "--bare", str(self.remote.root))
        repo.git("remote", "add", "origin", str(self.remote.root))
        repo.git("remote", "add", "hub", f"http://{HOST}/acme/shop.git")  # for gh; never fetched
        repo.git("push", "-q", "origin", "main", self.branch)
        self.threads, self.reviews, self.comments, self.checks = [], [], [], []
        self.state, self.is_own, self.is_down = "OPEN", False, False
        self.writes = []
        self.faults = {}  # by the number of a write: "lost" answers, or a "limit"
        self.uses_real_gh = False
        self._ids, self._diffs = count(1), {}

    @property
    def head(self):
        return self._tip(self.branch)

    def _tip(self, branch):
        return self.remote.read(f"refs/heads/{branch}").strip()

    def push(self, files=None, *options):
        self.repo.commit(files)
        self.repo.git("push", "-q", *options, "origin", self.branch)

    def post(self, body, author="ana", **fields):
        id = next(self._ids)
        at = datetime.now(UTC) + timedelta(seconds=1)
        made = {"id": f"P{id}", "url": f"{URL}#r{id}", "body": body, "state": "SUBMITTED"}
        made |= {"createdAt": at.strftime("%FT%TZ"), "viewerDidAuthor": author == "me"}
        return {**made, "author": author and {"__typename": "User", "login": author}, **fields}

    def thread(self, body, path, line, side="RIGHT", start=None, author="ana", hunk="", **fields):
        """On today's head. `outdate` says that a later push changed its lines."""
        about = {"diffHunk": hunk, "originalCommit": {"oid": fields.pop("commit", "") or self.head}}
        posts = [self.post(body, author, **about)]
        made = {
            **{"__typename": "PullRequestReviewThread", "id": f"T{next(self._ids)}", "path": path},
            **{"subjectType": "LINE" if line else "FILE", "diffSide": side},
            **{"line": line or 1, "originalLine": line or 1},
            **{"startLine": start, "originalStartLine": start, "startDiffSide": start and side},
            **{"isResolved": False, "isOutdated": False, "posts": posts, "comments": paged(posts)},
            **{"viewerCanReply": True, "viewerCanResolve": True, **fields},
        }
        self.threads.append(made)
        return made

    def outdate(self, thread):
        thread.update(line=None, startLine=None, isOutdated=True)

    def reply(self, thread, body, author="ana", **fields):
        thread["posts"].append(self.post(body, author, diffHunk="", **fields))

    def check(self, name, conclusion, started=None, workflow="CI", event="push", suite=None):
        workflow_run = {"event": event, "workflow": {"name": workflow}}
        suite = {"id": suite or f"suite {len(self.checks)}", "workflowRun": workflow_run}
        run = {"name": name, "conclusion": conclusion, "startedAt": started, "checkSuite": suite}
        self.checks.append({"__typename": "CheckRun", **run})

    def published(self):
        """The user's words that others can see, as (path, side, first, last, body)."""
        place = ("path", "diffSide", "startLine", "line")
        return [
            (*map(thread.get, place), post["body"])
            for thread in self.threads
            for post in thread["posts"]
            if post["viewerDidAuthor"] and post["state"] != "PENDING"
        ]

    def files(self):
        if (commits := f"{self._tip('main')}...{self.head}") not in self._diffs:
            self._diffs[commits] = self.remote.git("diff", "-M", commits)
        for section in self._diffs[commits].split("diff --git ")[1:]:
            old, new = re.match(r"a/(.*) b/(.*)", section).groups()
            patch = section[section.index("\n@@") + 1 :] if "\n@@" in section else ""
            yield {
                "filename": new,
                "previous_filename": old if old != new else None,
                "patch": patch,
            }

    def run_gh(self, args, *, input, **options):
        """Prints what `gh` would for the three kinds of command that reviewtool runs."""
        if self.uses_real_gh:
            return subprocess.run(args, input=input, **options)
        if "--paginate" in args:
            lines = "\n".join(map(json.dumps, self.files()))
            return subprocess.CompletedProcess(args, 0, lines.encode(), b"")
        if is_view := args[1:3] == ["pr", "view"]:
            fields = args[args.index("--json") + 1]
            found = f"pullRequest(number: 7) {{ {fields} }}"
            query = f'{{ repository(owner: "acme", name: "shop") {{ {found} }} }}'
            input = json.dumps({"query": query, "variables": {}})
        status, reply = self.respond(json.loads(input))
        if status != 200 or "errors" in reply:
            return subprocess.CompletedProcess(args, 1, b"", f"HTTP {status}: {reply}".encode())
        printed = reply["data"]["repository"]["pullRequest"] if is_view else reply
        return subprocess.CompletedProcess(args, 0, json.dumps(printed).encode(), b"")

    def respond(self, request):
        """Returns the HTTP status and the body for a GraphQL request."""
        fault = None
        if request["query"].startswith("mutation"):
            self.writes.append(request)
            fault = self.faults.get(len(self.writes))
        if fault == "limit":
            return 403, {"message": "You have exceeded a secondary rate limit."}
        answer = None if self.is_down else self.answer(request["query"], request["variables"])
        if fault == "lost" or self.is_down:
            return 502, {"message": "Bad gateway"}
        return 200, answer

    def answer(self, query, variables):
        from graphql import execute_sync

        pull_request = {
            **{"__typename": "PullRequest", "id": "PR", "number": 7, "url": URL},
            **{"title": "Retry", "body": "", "state": self.state, "isCrossRepository": False},
            **{"baseRefName": "main", "baseRefOid": self._tip("main")},
            **{"headRefName": self.branch, "headRefOid": self.head},
            **{"viewerDidAuthor": self.is_own, "reviewThreads": paged(self.threads)},
            **{"reviews": paged(self.reviews), "comments": paged(self.comments)},
        }
        rollup = {"__typename": "StatusCheckRollup", "id": "R", "contexts": paged(self.checks)}
        repository = {
            "pullRequest": pull_request,
            "pullRequests": lambda _, headRefName, **__: {
                "nodes": [pull_request] * (headRefName == self.branch)
            },
            "object": {
                "__typename": "Commit",
                "statusCheckRollup": rollup if self.checks else None,
            },
        }
        nodes = {each["id"]: each for each in (pull_request, rollup, *self.threads)}
        root = {
            "repository": repository,
            "node": lambda _, id: nodes[id],
            "addPullRequestReview": lambda _, input: self.start_review(**input),
            "addPullRequestReviewThreadReply": lambda _, input: self._reply(**input),
            "submitPullRequestReview": lambda _, input: self.submit(**input),
            "deletePullRequestReview": lambda _, input: self._discard(**input),
            "resolveReviewThread": lambda _, input: self._resolve(**input),
        }
        return execute_sync(schema(), validated(query), root, variable_values=variables).formatted

    def start_review(self, commitOID=None, body="", threads=(), **_):
        is_pending = any(each["state"] == "PENDING" for each in self.reviews)
        assert not is_pending, "User can only have one pending review per pull request"
        patches = {file["filename"]: file["patch"] for file in self.files()}
        for each in threads:
            sign, first = (
                "-" if each["side"] == "LEFT" else r"\+",
                each.get("startLine", each["line"]),
            )
            hunks = re.findall(
                rf"(?m)^@@[^@]* {sign}(\d+)(?:,(\d+))? ", patches.get(each["path"], "")
            )
            fits = (int(a) <= first <= each["line"] < int(a) + int(n or 1) for a, n in hunks)
            assert any(fits) and each.get("startLine") != each["line"], "Line could not be resolved"
        review = self.post(body, "me", state="PENDING", commit_id=commitOID)
        self.reviews.append(review)
        for each in threads:
            place = each["path"], each["line"], each["side"], each.get("startLine")
            made = self.thread(each["body"], *place, author="me")
            made["posts"][0].update(state="PENDING", pullRequestReview=review)
        return {"pullRequestReview": review}

    def submit(self, pullRequestReviewId, event, body=""):
        review, posts = self._draft(pullRequestReviewId)
        assert event == "COMMENT" or not self.is_own, "Can not judge your own pull request"
        assert body or posts or event == "APPROVE", "The review is empty"
        review.update(state=event, body=body)
        for post in posts:
            post["state"] = "SUBMITTED"
        return {}

    def _draft(self, id):
        (review,) = [
            each for each in self.reviews if (each["id"], each["state"]) == (id, "PENDING")
        ]
        posts = (post for thread in self.threads for post in thread["posts"])
        return review, [post for post in posts if post.get("pullRequestReview") is review]

    def _reply(self, pullRequestReviewId, pullRequestReviewThreadId, body):
        (thread,) = [each for each in self.threads if each["id"] == pullRequestReviewThreadId]
        review = self._draft(pullRequestReviewId)[0]
        self.reply(thread, body, "me", state="PENDING", pullRequestReview=review)
        return {}

    def _discard(self, pullRequestReviewId):
        review, posts = self._draft(pullRequestReviewId)
        self.reviews.remove(review)
        for thread in self.threads:
            thread["posts"][:] = [post for post in thread["posts"] if post not in posts]
        self.threads[:] = [thread for thread in self.threads if thread["posts"]]
        return {}

    def _resolve(self, threadId):
        next(each for each in self.threads if each["id"] == threadId)["isResolved"] = True
        return {}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address, files = urlsplit(self.path), list(self.server.github.files())
        query = {name: int(each[0]) for name, each in parse_qs(address.query).items()}
        page, size = query.get("page", 1), min(query.get("per_page", 30), 100)
        link = f'<http://api.{HOST}{address.path}?per_page={size}&page={page + 1}>; rel="next"'
        self._send(200, files[(page - 1) * size : page * size], link * (page * size < len(files)))

    def do_POST(self):
        self._send(*self.server.github.respond(json.loads(b"".join(self._chunks()))))

    def _chunks(self):
        if length := self.headers["Content-Length"]:
            yield self.rfile.read(int(length))
        while not length and (chunk := self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2]):
            yield chunk

    def _send(self, status, answer, link=""):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Link", link)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass


@contextmanager
def serving(repo):
    """Signs the test's own home in to it, with a dummy token."""
    github, config = GitHub(repo), Path.home() / ".config" / "gh"
    # A socket's path must be short.
    with (
        tempfile.TemporaryDirectory() as folder,
        UnixStreamServer(f"{folder}/s", _Handler) as server,
    ):
        server.github = github
        config.mkdir(parents=True, exist_ok=True)
        (config / "config.yml").write_text(f'version: "1"\nhttp_unix_socket: {folder}/s\n')
        (config / "hosts.yml").write_text(f"{HOST}:\n  user: me\n  oauth_token: dummy\n")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield github
        finally:
            server.shutdown()
