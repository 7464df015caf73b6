"""What a bank holds, read without the product's client."""

import httpx


def documents_in(endpoint, bank, with_text=True):
    """Each document's text, by its id."""
    address, headers = f"{endpoint.url}/v1/default/banks/{bank}", {"Authorization": f"Bearer {endpoint.key}"}
    with httpx.Client(base_url=address, headers=headers, timeout=60, trust_env=False) as server:
        ids = sorted(item["id"] for item in server.get("documents?limit=5000").raise_for_status().json()["items"])
        return {id: server.get(f"documents/{id}").json()["original_text"] if with_text else "" for id in ids}
