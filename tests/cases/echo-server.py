"""A stand-in for an API, on loopback: logs and echoes each method, path and Authorization."""
import http.server
import sys


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        line = f"{self.command} {self.path} {self.headers.get('Authorization')}\n".encode()
        with open(sys.argv[1] + ".log", "ab") as log:
            log.write(line)
        self.send_response(200)
        self.send_header("Content-Length", str(len(line)))
        self.end_headers()
        self.wfile.write(line)

    do_DELETE = do_GET


server = http.server.ThreadingHTTPServer((sys.argv[2], 0), Handler)
with open(sys.argv[1] + ".port", "w") as port:
    port.write(str(server.server_port))
server.serve_forever()
