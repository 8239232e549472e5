import json
import runpy
import sys

bid = runpy.run_path(sys.argv[1])["bid"]
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "turn":
        print(json.dumps({"id": message["id"], "move": bid(message["view"])}), flush=True)
