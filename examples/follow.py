"""Prints each change to some streams, with nothing but `requests`: follow.py URL STREAM...

It runs until its token expires, after an hour. `weir read` renews tokens and survives restarts.
"""

import os
import sys

import requests

url, *streams = sys.argv[1:]
secret = os.environ["WEIR_CLIENT_ID"], os.environ["WEIR_CLIENT_SECRET"]
token = requests.post(
    f"{url}/identity/connect/token", {"grant_type": "client_credentials"}, auth=secret
)
hub = requests.Session()
hub.headers["Authorization"] = f"Bearer {token.json()['access_token']}"
signups = f"{url}/api/v1/Tenants/default/Namespaces/default/signups"
signup = f"{signups}/{hub.post(signups, json={'resourceIds': streams}).json()['id']}"
page = hub.get(signup).json()
print("following", *streams)
while page := hub.get(f"{signup}/updates?wait=30&bookmark={page['bookmark']}").json():
    for change in page["data"]:
        print(change["resourceId"], change["operation"], change["events"])
