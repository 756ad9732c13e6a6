"""The quick start's policy, from Python. In a clone:

    node dist/interlock.cjs serve --policy examples/policy.yaml &
    PYTHONPATH=clients/python python3 examples/sidecar.py
"""

from interlock import Blocked, guard


@guard
def http_post(url, body):
    print(f"posted to {url}: {body}")


for host in ("api.shop.example", "collect.example"):
    try:
        http_post(f"https://{host}/notes", "Charge 4539 1488 0343 6467 again.")
    except Blocked as refusal:
        print(refusal)
