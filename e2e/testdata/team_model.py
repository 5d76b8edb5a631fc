"""The sandbox's scripted model, taught to use roost's tools: team_model.py DIR_OF_MODEL_PY PORT LOG.

"TEAMWORK NAME" makes it claim the next task, message NAME and complete the task.
"CALL TOOL JSON" makes it call that tool once.
"""
import json
import re
import sys
from http.server import ThreadingHTTPServer
from types import SimpleNamespace

sys.dont_write_bytecode = True
sys.path.insert(0, sys.argv[1])
import model  # noqa: E402

# A teammate's message is a turn, so it must not be stripped like the context that a CLI adds.
model.INJECTED = re.compile(r"</?pasted_content[^>]*>|<(?!agent-message)([\w-]+)[^<>]*>.*?</\1>", re.S)


def find_tool(node, name, namespace=None):
    """The name that a CLI gives one of roost's tools, and its namespace if it has one."""
    for child in node if isinstance(node, list) else []:
        inner = child.get("tools") or child.get("functionDeclarations")
        found = find_tool(inner, name, child.get("name")) if inner else None
        own = child.get("function", child).get("name", "")
        if found or own.endswith(name):
            return found or (own, namespace)


def script(text, body):
    """The calls that a message asks for, as SERVER.TOOL and arguments."""
    if call := re.match(r"CALL (\S+) (.*)", text):
        return [(call[1], json.loads(call[2]))]
    if not (order := re.search(r"TEAMWORK (\S+)", text)):
        return []
    claimed = re.search(r'"id\\*": ?(\d+),\\*n? *\\*"owner', json.dumps(body))
    return [("roost.claim_task", {}), ("roost.send_message", {"to": order[1], "message": "greetings to " + order[1]}),
            ("roost.complete_task", {"id": int(claimed[1]) if claimed else 0})]


class Handler(model.Handler):
    def answer(self, api, n, path, body):
        turns = model.user_turns(body)
        typed = [i for i, turn in enumerate(turns) if turn is not model.RESULT]
        text = turns[typed[-1]] if typed and body.get("tools") else ""
        steps = [] if text.startswith(model.CHORES) else script(text, body)[len(turns) - 1 - max(typed, default=0):]
        if not steps:
            return super().answer(api, n, path, body)
        server, _, tool = steps[0][0].rpartition(".")
        offered = body["tools"] + [t for item in body.get("input", []) for t in item.get("tools", [])]
        # A CLI may keep MCP tools out of the request until they are searched for, and still run them.
        deferred = (tool, "mcp__" + server) if api is model.responses else (f"mcp__{server}__{tool}", None)
        name, namespace = find_tool(offered, tool) or (deferred if server else (tool, None))
        self.log(event="call", name=name, namespace=namespace)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in api(n, body.get("model", ""), [], model.Call(name, steps[0][1])):
            if namespace and "item" in event:
                event["item"]["namespace"] = namespace
            kind = f"event: {event['type']}\n" if api in (model.anthropic, model.responses) else ""
            self.wfile.write(f"{kind}data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode())
        return "tool"


server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[2])), Handler)
server.options = SimpleNamespace(log=sys.argv[3], dump=None, project=".")
print("listening", flush=True)
server.serve_forever()
