"""usage: server.py PREFIX

A stand-in for an API, a git host, a registry and a company's proxy, on loopback. It writes its port
to PREFIX.port and each request to PREFIX.log, and speaks TLS if there is a PREFIX.pem. The last
part of a path picks the answer; the usual one echoes the request. As a proxy it takes every name
for loopback, and port 443 for $PORT_443.
"""
import base64
import gzip
import hashlib
import http.server
import json
import os
import select
import socket
import ssl
import subprocess
import sys
import time
import urllib.parse

PREFIX = sys.argv[1]


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def read_body(self):
        if not self.headers.get("Transfer-Encoding"):
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        pieces = []
        while size := int(self.rfile.readline(), 16):
            pieces.append(self.rfile.read(size))
            self.rfile.readline()
        self.rfile.readline()
        return b"".join(pieces)

    def answer(self, body, status=200, **headers):
        self.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def do_GET(self):
        self.body = self.read_body()
        self.key = self.headers.get("Authorization", "")
        self.url = urllib.parse.urlsplit(self.path)
        self.record = json.dumps({
            "method": self.command, "path": self.path, "peer": self.client_address[1],
            "body": self.body[:200].decode("latin1"), "sum": hashlib.sha256(self.body).hexdigest(),
            **{name.lower(): value for name, value in self.headers.items()}}).encode() + b"\n"
        with open(PREFIX + ".log", "ab") as log:
            log.write(self.record)
        if self.command == "CONNECT":
            self.tunnel()
        elif ".git/" in self.url.path:
            self.git()
        elif self.url.path.startswith("/files/"):
            self.file()
        else:
            getattr(self, "on_" + self.url.path.rsplit("/")[-1], self.on_echo)()

    do_HEAD = do_POST = do_PUT = do_DELETE = do_CONNECT = do_GET

    def on_echo(self):
        self.answer(self.record, X_Echo=self.key)

    def on_encoded(self):
        key = self.key.split()[-1].encode()
        self.answer(b"\n".join([base64.b64encode(b"user:" + key), key.hex().encode()]))

    def on_gzip(self):
        self.answer(gzip.compress(self.record), Content_Encoding="gzip")

    def on_brotli(self):
        self.answer(self.record[::-1], Content_Encoding="br")

    def on_redirect(self):
        self.answer(b"", 302, Location=self.url.query)

    def on_short(self):
        self.answer(b"half", Content_Length=8)
        self.close_connection = True

    def on_events(self):
        """Sends a piece, and each later one only when the client has asked for /next."""
        self.send_response(200)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for piece in ["data: one\n\n", "data: " + self.key[:20], self.key[20:] + "\n\n"]:
            self.wfile.write(f"{len(piece):x}\r\n{piece}\r\n".encode())
            while not os.path.exists(PREFIX + ".next"):
                time.sleep(0.01)
            os.remove(PREFIX + ".next")
        self.wfile.write(b"0\r\n\r\n")

    def on_next(self):
        open(PREFIX + ".next", "w").close()
        self.answer(b"")

    def on_socket(self):
        self.answer(b"", 101, Upgrade="websocket", Connection="Upgrade")
        self.wfile.write(self.rfile.readline().upper())
        self.close_connection = True

    def file(self):
        path = PREFIX + "." + self.url.path[1:]
        path += "index.html" if path.endswith("/") else ""
        if not os.path.isfile(path):
            return self.answer(b"", 404)
        with open(path, "rb") as file:
            self.answer(file.read(), Content_Type="text/html")

    def git(self):
        if not self.key:
            return self.answer(b"", 401, WWW_Authenticate='Basic realm="git"')
        env = dict(os.environ, GIT_PROJECT_ROOT=os.path.dirname(PREFIX), GIT_HTTP_EXPORT_ALL="1",
                   REMOTE_USER="me", REQUEST_METHOD=self.command, PATH_INFO=self.url.path,
                   QUERY_STRING=self.url.query, CONTENT_TYPE=self.headers.get("Content-Type", ""),
                   HTTP_CONTENT_ENCODING=self.headers.get("Content-Encoding", ""))
        output = subprocess.check_output(["git", "http-backend"], input=self.body, env=env)
        head, body = output.split(b"\r\n\r\n", 1)
        self.answer(body, **dict(line.split(": ", 1) for line in head.decode().splitlines()))

    def tunnel(self):
        self.close_connection = True
        port = self.path.rsplit(":")[-1]
        port = os.environ["PORT_443"] if port == "443" else port
        with socket.create_connection(("127.0.0.1", int(port))) as far:
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            other = {far: self.connection, self.connection: far}
            while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                other[ready].sendall(data)


class Server(http.server.ThreadingHTTPServer):
    request_queue_size = 256


server = Server(("127.0.0.1", 0), Handler)
if os.path.exists(PREFIX + ".pem"):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(PREFIX + ".pem")
    server.socket = context.wrap_socket(server.socket, True, do_handshake_on_connect=False)
with open(PREFIX + ".port", "w") as port:
    port.write(str(server.server_port))
server.serve_forever()
