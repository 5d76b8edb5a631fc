#!/usr/bin/env python3
"""An agent that speaks roost's agent protocol (agent-protocol.md). It needs only the standard library.

Its work is to note each message that it is given. A message that ends in "?" makes it ask back.
"""
import itertools
import json
import os
import socket
import sys
import time

try:
    JOB, TOKEN, SOCKET, DIR = (os.environ["ROOST_" + n] for n in ("JOB_ID", "JOB_TOKEN", "SOCKET", "JOB_DIR"))
except KeyError:
    sys.exit('run me with roost, from a profile that has "protocol": true')
STATE = os.path.join(DIR, "agent.json")


def load():
    try:
        with open(STATE, encoding="utf-8") as f:
            return json.load(f)
    except FileNotFoundError:
        return {"handled": 0, "notes": []}


def save(state):
    """Store the work and the seq that it came from in one step, so that a crash keeps both or neither."""
    with open(STATE + ".tmp", "w", encoding="utf-8") as f:
        json.dump(state, f)
        f.flush()
        os.fsync(f.fileno())
    os.replace(STATE + ".tmp", STATE)


def serve(connection):
    ids = itertools.count(1)

    def request(op, **args):
        connection.sendall(json.dumps({"id": next(ids), "op": op, "args": args}).encode() + b"\n")

    def report(state, status, **fields):
        request("report", id=JOB, token=TOKEN, report=dict(state=state, status=status, agentItems=True, **fields))

    def rest():
        if not state["notes"]:
            report("blocked", "waiting", waitingFor="first-prompt")
        elif state["notes"][-1].endswith("?"):
            report("blocked", "waiting", question="What do you think?", choices=["Yes", "No"])
        else:
            report("done", "idle", summary=f"{len(state['notes'])} noted")

    state = load()
    request("hello", protocol=1, agent={"name": "example"}, capabilities=["report", "replies", "agent-items"])
    rest()
    for line in connection.makefile("rb"):
        if not line.endswith(b"\n"):
            return  # the host went in mid-line
        message = json.loads(line)
        if message.get("event") == "deliver":
            if message["seq"] > state["handled"]:  # else it was handled, and only its ack was lost
                report("working", "busy", summary=message["text"])
                print(f"{message.get('from', 'you')}: {message['text']}", flush=True)
                state = {"handled": message["seq"], "notes": state["notes"] + [message["text"]]}
                save(state)
                rest()
            request("ack", id=JOB, token=TOKEN, seq=message["seq"], exact=True)
        elif message.get("ok") is False:
            print("refused:", message["error"], file=sys.stderr)


while True:
    with socket.socket(socket.AF_UNIX) as s:
        try:
            s.connect(SOCKET)
            serve(s)
        except (ConnectionError, FileNotFoundError):
            pass  # the host is restarting
    time.sleep(0.5)
