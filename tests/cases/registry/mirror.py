"""usage: mirror.py PREFIX ADDRESS

A stand-in for a package registry, on loopback. It serves the files and git repositories in
PREFIX.files, writes its port to PREFIX.port and each request to PREFIX.log, and speaks TLS if there
is a PREFIX.pem. With a PREFIX.private, it asks for a login.
"""
import http.server
import os
import ssl
import subprocess
import sys
import urllib.parse

PREFIX, ADDRESS = sys.argv[1:]


class Handler(http.server.SimpleHTTPRequestHandler):
    def __init__(self, *args):
        super().__init__(*args, directory=PREFIX + ".files")

    def log_request(self, *_):
        with open(PREFIX + ".log", "a") as log:
            print(self.command, self.path, self.headers.get("Authorization"), file=log)

    def do_GET(self):
        if os.path.exists(PREFIX + ".private") and not self.headers.get("Authorization"):
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="mirror"')
            self.send_header("Content-Length", "0")
            return self.end_headers()
        return self.do_POST() if ".git/" in self.path else super().do_GET()

    def do_POST(self):
        url = urllib.parse.urlsplit(self.path)
        env = dict(os.environ, GIT_PROJECT_ROOT=self.directory, GIT_HTTP_EXPORT_ALL="1",
                   REQUEST_METHOD=self.command, PATH_INFO=url.path, QUERY_STRING=url.query,
                   CONTENT_TYPE=self.headers.get("Content-Type", ""))
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        output = subprocess.check_output(["git", "http-backend"], input=sent, env=env)
        self.send_response(200)
        self.send_header("Content-Length", len(output.split(b"\r\n\r\n", 1)[1]))
        self.flush_headers()
        self.wfile.write(output)


server = http.server.ThreadingHTTPServer((ADDRESS, 0), Handler)
if os.path.exists(PREFIX + ".pem"):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(PREFIX + ".pem")
    server.socket = context.wrap_socket(server.socket, server_side=True)
with open(PREFIX + ".port", "w") as port:
    port.write(str(server.server_port))
server.serve_forever()
