"""Posts one event to `ccc ingest`, as a forum's backend would.

CCC_WEBHOOK_SECRET=... python send_webhook.py http://127.0.0.1:8091 < event.json
"""

import hmac
import os
import sys
from urllib.request import Request, urlopen

body = sys.stdin.buffer.read()
signature = hmac.digest(os.environ["CCC_WEBHOOK_SECRET"].encode(), body, "sha256").hex()
headers = {"Content-Type": "application/json", "X-CCC-Signature": f"sha256={signature}"}
with urlopen(Request(sys.argv[1], body, headers), timeout=20) as reply:
    print(reply.read().decode(), end="")
