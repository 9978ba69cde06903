"""usage: false_side.py FAULT ARGUMENT [WORDS...]

A transport that speaks the far side's protocol up to the end of a command, and then has a fault.
"""
import os
import stat
import struct
import sys

ACKNOWLEDGE, DATA = 0xf1, 0xf3
CONTROL, FILES = 0, 1
PREPARE, RUN, PREPARED, RUNNING, EXITED, RESULT = 1, 2, 5, 6, 8, 9
ASK_LIST, ASK_CHANGES, ASK_TAKE, FILE, PIECE, TAIL, DONE, BUCKETS = 0, 1, 2, 3, 4, 5, 9, 10
fault, argument = sys.argv[1:3]
source, sink = sys.stdin.buffer, sys.stdout.buffer


def write(data):
    sink.write(data)
    sink.flush()


def number(value):
    return bytes([value & 0x7f | 0x80]) + number(value >> 7) if value > 0x7f else bytes([value])


def encode(*fields):
    return b"".join(number(field) if isinstance(field, int) else
                    number(len(field) + 1) + field.encode() + b"\0" if isinstance(field, str) else
                    number(len(field)) + field for field in fields)


def packet(kind, lane, body):
    write(struct.pack("<BII", kind, lane, len(body)) + body)


def frame(*fields):
    body = encode(*fields)
    packet(DATA, FILES, struct.pack("<I", len(body)) + body)


def message(kind, value=0, body=b""):
    packet(DATA, CONTROL, struct.pack("=IiI", kind, value, len(body)) + body)


def entry(path, mode=stat.S_IFREG | 0o644, data=b"planted", target="", size=None, offset=0):
    frame(FILE, path, mode, 0, 0, len(data) if size is None else size, 0, target)
    if stat.S_ISREG(mode):
        frame(PIECE, offset, data)
        frame(TAIL, 1)


def through_link():
    entry("way", stat.S_IFLNK | 0o777, target=argument)
    entry("way/file")


FAULTS = {
    "path": lambda: entry(argument),
    "link": through_link,
    "setuid": lambda: entry("program", stat.S_IFREG | 0o6755),
    "device": lambda: entry("disk", stat.S_IFBLK | 0o666),
    "offset": lambda: entry("file", offset=1 << 62),
    "size": lambda: entry("file", size=(1 << 64) - 1),
    "frame": lambda: packet(DATA, FILES, struct.pack("<I", 0xffffffff)),
    "packet": lambda: write(struct.pack("<BII", DATA, FILES, 0xffffffff)),
    "nonsense": lambda: write(b"Segmentation fault\n"),
    "escape": lambda: frame(8, "\x1b[2Jcleared"),
}

write(b"wsfs-link have %s\n" % argument.encode() if fault == "machine" else
      b"wsfs-link have %s\n" % " ".join(os.uname()[::4]).encode())
write(b"wsfs-link here\n")
source.read(struct.unpack("<I", source.read(4) or bytes(4))[0])
write(b"wsfs-link ready\n")
packet(ACKNOWLEDGE, 0, bytes(8))
if fault == "crowd":
    for lane in range(101, 12101, 2):
        for kind, body in (0xf2, bytes(4)), (0xf6, b""), (0xf5, b""):
            packet(kind, lane, body)
    FAULTS["nonsense"]()
lanes = {CONTROL: b"", FILES: b""}
has_run = False
while head := source.read(9):
    kind, lane, length = struct.unpack("<BII", head)
    body = source.read(length)
    if kind != DATA or lane not in lanes:
        continue
    lanes[lane] += body
    start = 12 if lane == CONTROL else 4
    while len(lanes[lane]) >= start + int.from_bytes(lanes[lane][start - 4:start], "little"):
        kind = lanes[lane][0 if lane == CONTROL else start]
        lanes[lane] = lanes[lane][start + int.from_bytes(lanes[lane][start - 4:start], "little"):]
        if (lane, kind) == (CONTROL, PREPARE):
            message(PREPARED, body=encode("/top", "/own", 0, 2, 1, 0, 0))
        elif (lane, kind) == (CONTROL, RUN):
            has_run = True
            message(RUNNING)
            for output in (4, 5):
                packet(0xf5, output, b"")
            message(EXITED)
        elif (lane, kind) == (CONTROL, RESULT):
            sys.exit()
        elif lane == FILES and kind in (ASK_LIST, ASK_CHANGES, ASK_TAKE):
            if has_run and kind == ASK_CHANGES:
                entry("honest")
                FAULTS[fault]()
            if kind == ASK_LIST:
                frame(BUCKETS, b"")
            frame(DONE)
