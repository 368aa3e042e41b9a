"""The real server, on a loopback port, in a thread."""

import http.client
import json
import threading
import time
from contextlib import contextmanager

import uvicorn

from emoberta_cnn.server.app import make_app
from emoberta_cnn.server.listening import bind
from emoberta_cnn.server.options import ServerOptions

JSON = {"Content-Type": "application/json"}


class Client:
    def __init__(self, port):
        self.port, self.url = port, f"http://127.0.0.1:{port}"

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=20)

    def send(self, path, body=None, headers=JSON):
        """Gives the status and the answer. Without a body it is a GET; a dict is sent as JSON."""
        connection = self.connect()
        connection.request(
            "GET" if body is None else "POST", path, json.dumps(body) if isinstance(body, dict) else body, headers
        )
        return read_answer(connection)

    def turns(self, messages):
        status, answer = self.send("/conversations", {"messages": messages})
        assert status == 200, answer
        return answer["turns"]

    def metric(self, name):
        lines = self.send("/metrics")[1].splitlines()
        return float(next(line for line in lines if line.startswith(f"{name} ")).split()[-1])


def read_answer(connection):
    response = connection.getresponse()
    text = response.read().decode()
    connection.close()
    return response.status, json.loads(text) if "json" in response.headers["Content-Type"] else text


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextmanager
def serving(recognizer, key=None, **settings):
    options = ServerOptions(port=0, **settings)
    server = uvicorn.Server(uvicorn.Config(make_app(recognizer.scorer, options, key), log_config=None, ws="none"))
    with bind(options, key) as listener:
        listener.listen()
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        client = Client(listener.getsockname()[1])
        thread.start()
        try:
            yield client
        finally:
            server.should_exit = True
            thread.join(20)
