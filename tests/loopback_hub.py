"""Just enough of the Hub's HTTP interface, on 127.0.0.1, for the real clients to push and load."""

import base64
import hashlib
import json
import re
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import yaml

TOKEN, READ_TOKEN = "hf_dummy", "hf_read_only"
API = re.compile(r"/api/(model|dataset)s/([^/]+/[^/]+)(?:/([\w-]+)(?:/[^/]+(?:/(.*))?)?)?")
FILE = re.compile(r"/(datasets/)?([^/]+/[^/]+)/resolve/[^/]+/(.*)")
WRITE = re.compile(r"/repos/create|/auth-check/write|/preupload/|/commit/|/objects/batch")


@dataclass
class Repo:
    private: bool
    files: dict = field(default_factory=dict)

    @property
    def commit(self):
        return hashlib.sha1(repr(sorted((name, hash(data)) for name, data in self.files.items())).encode()).hexdigest()

    def tree(self):
        folders = {name.rpartition("/")[0] for name in self.files} - {""}
        files = [
            {"type": "file", "path": name, "size": len(data), "oid": hashlib.sha1(data).hexdigest()}
            for name, data in self.files.items()
        ]
        return files + [{"type": "directory", "path": name, "oid": "0"} for name in folders]


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos, self.blobs = {}, {}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def answer(self):
        address = urlsplit(self.path)
        self.query = parse_qs(address.query)
        status, data, headers = self.route(
            unquote(address.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        )
        data = data if isinstance(data, bytes) else json.dumps(data).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(data)}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    do_GET = do_HEAD = do_POST = do_PUT = answer

    def route(self, path, body):
        hub = self.server
        if path.startswith("/blobs/"):
            hub.blobs[path.removeprefix("/blobs/")] = body
            return 200, {}, {}
        if path == "/api/validate-yaml":
            return 200, {}, {}
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        if token not in (TOKEN, READ_TOKEN):
            return 401, {"error": "Invalid credentials"}, {}
        if token == READ_TOKEN and WRITE.search(path):
            return 403, {"error": "This token can only read"}, {}
        if path == "/api/repos/create":
            return self.create(json.loads(body))
        if path.endswith("/info/lfs/objects/batch"):
            objects = json.loads(body)["objects"]
            return (
                200,
                {
                    "objects": [
                        each | {"actions": {"upload": {"href": f"{hub.url}/blobs/{each['oid']}"}}} for each in objects
                    ]
                },
                {},
            )
        if (match := API.fullmatch(path)) and (repo := hub.repos.get(match.group(1, 2))):
            if match[3] == "revision" and path.rpartition("/")[2] not in ("main", repo.commit):
                return 404, {}, {"X-Error-Code": "RevisionNotFound"}
            return self.api(repo, *match.groups()[1:], body)
        if (match := FILE.fullmatch(path)) and (repo := hub.repos.get(("dataset" if match[1] else "model", match[2]))):
            if match[3] not in repo.files:
                return 404, {}, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": repo.commit}
            data = repo.files[match[3]]
            return 200, data, {"ETag": hashlib.sha1(data).hexdigest(), "X-Repo-Commit": repo.commit}
        return 404, {}, {"X-Error-Code": "RepoNotFound"}

    def create(self, wish):
        kind, name = wish.get("type") or "model", f"{wish.get('organization') or 'me'}/{wish['name']}"
        status = 409 if (kind, name) in self.server.repos else 200
        self.server.repos.setdefault(
            (kind, name), Repo(bool(wish.get("private")) or wish.get("visibility") == "private")
        )
        return status, {"url": f"{self.server.url}/{'datasets/' * (kind == 'dataset')}{name}"}, {}

    def api(self, repo, name, action, folder, body):
        if action == "preupload":
            paths = [each["path"] for each in json.loads(body)["files"]]
            modes = ["lfs" if path.endswith((".parquet", ".safetensors")) else "regular" for path in paths]
            return (
                200,
                {
                    "files": [
                        {"path": path, "uploadMode": mode, "shouldIgnore": False}
                        for path, mode in zip(paths, modes, strict=True)
                    ]
                },
                {},
            )
        if action == "commit":
            for change in map(json.loads, body.splitlines()):
                kind, value = change["key"], change["value"]
                if kind == "deletedFile":
                    del repo.files[value["path"]]
                elif kind != "header":
                    repo.files[value["path"]] = (
                        self.server.blobs[value["oid"]] if kind == "lfsFile" else base64.b64decode(value["content"])
                    )
            return 200, {"commitUrl": f"{self.server.url}/{name}/commit/{repo.commit}", "commitOid": repo.commit}, {}
        if action == "tree":
            prefix, deep = f"{folder}/" if folder else "", self.query.get("recursive", [""])[0].lower() == "true"
            found = [
                each
                for each in repo.tree()
                if each["path"].startswith(prefix) and (deep or "/" not in each["path"][len(prefix) :])
            ]
            return (200, found, {}) if found or not folder else (404, {}, {"X-Error-Code": "EntryNotFound"})
        if action == "paths-info":
            return 200, [each for each in repo.tree() if each["path"] in parse_qs(body.decode())["paths"]], {}
        card = repo.files.get("README.md", b"").decode().split("---\n")
        facts = {
            "id": name,
            "sha": repo.commit,
            "private": repo.private,
            "cardData": yaml.safe_load(card[1]) if card[1:] else None,
        }
        return 200, facts | {"siblings": [{"rfilename": each} for each in repo.files]}, {}
