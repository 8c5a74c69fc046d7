"""Opens a page, lists its links, and runs a command. Usage: TROUPE_TOKEN=... python3 browse.py URL"""

import json
import os
import sys
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

BASE = os.environ.get("TROUPE_URL", "http://127.0.0.1:7700")


def call(path: str, body: dict[str, Any]) -> Any:
    headers = {"Authorization": "Bearer " + os.environ["TROUPE_TOKEN"]}
    try:
        return json.load(urlopen(Request(BASE + path, json.dumps(body).encode(), headers)))
    except HTTPError as failure:
        sys.exit(json.load(failure)["error"])


browser = "/browser-" + call("/api/v1/browsers", {"isolation": "context"})["browser_id"]
try:
    print(call(browser + "/browse", {"url": sys.argv[1]})["title"])
    for link in call(browser + "/elements", {"target": {"role": "link"}})["elements"]:
        print("link:", link["name"])
finally:
    call(browser + "/stop", {})

print(call("/api/v1/terminal/execute?ephemeral", {"command": "uname -s"})["stdout"], end="")
