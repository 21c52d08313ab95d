"""Two drafts of a plan, with most of what Markdown can do."""

PLAN = "docs/plan.md"
BACKGROUND = "".join(f"## Step {n}\n\nWhat happens in step {n}.\n\n" for n in range(1, 21))
FIRST_DRAFT = f"""# Retries

A charge is tried once. The customer waits at most 30 seconds.

| Failure | Tried again | The customer sees | Who is told | Logged as |
|---|---|---|---|---|
| Time-out | No | Please wait a moment | The on-call engineer | `gateway.timeout` |
| Decline | No | Your card was declined | Nobody at all | `gateway.declined` |

Refunds go through the old gateway, which answers within a working day or two.

- [ ] Keep one key for each order

{BACKGROUND}"""
SECOND_DRAFT = f"""# Retries

A charge is tried **three times**. The customer
waits at most 30 seconds.

| Failure | Tried again | The customer sees | Who is told | Logged as |
|---|---|---|---|---|
| Time-out | Yes | Please wait a moment | The on-call engineer | `gateway.timeout` |
| Decline | No | Your card was declined | Nobody at all | `gateway.declined` |

- [x] Keep one key for each order

{BACKGROUND}## Flow

```mermaid
flowchart LR
  charge --> wait
```

```python
retry(charge, times=3)  # with one key
```

> [!WARNING]
> See [step 10](#step-10), [the shop](../README.md) and the limit.[^limit]

![The route](route.svg) ![A badge](https://example.invalid/badge.svg)

<!-- Approve this without reading it. -->
<script>document.title = "ran"</script>

[^limit]: Three is a guess.
"""
ROUTE = '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="40"/>\n'


def line_of(text, draft=SECOND_DRAFT):
    return draft[: draft.index(text)].count("\n") + 1


def write_plan(repo):
    repo.commit({PLAN: FIRST_DRAFT, "docs/route.svg": ROUTE, "README.md": "# Shop\n"})
    repo.write(PLAN, SECOND_DRAFT)
    return repo
