"""By module, the shared commands and their lines of help, so that a command imports its own module alone."""

SHARED = {
    "dashboard": {
        "serve": "Start the dashboard.",
    },
    "records": {
        "demo": "Load an invented history into the workspace demo.",
        "template": "Print a file to fill in and import.",
        "records": "List the current records.",
        "retract": "Withdraw a record.",
        "unretract": "Bring a retracted record back.",
        "import": "Store records, and wait until they are recallable.",
        "imports": "List the imports, latest first, or undo one.",
    },
    "reports": {
        "reports": "List the saved reports, latest first.",
        "report": "Show or export a saved report.",
        "record": "Say what happened after a report.",
    },
    "readings": {
        "readings": "List what waits to be checked.",
        "confirm": "Accept, correct or drop readings.",
    },
    "overview": {
        "overview": "Show what waits for a person, and the figures of Home's charts.",
    },
    "beliefs": {
        "beliefs": "List what the desks have come to believe.",
        "belief": "Open one belief, or review it.",
    },
    "memory": {
        "search": "Search and browse the records of all desks, fifty a page.",
        "inspect": "Show a record's source, its revisions, what Hindsight holds for it, and the reports that cite it.",
        "correct": "Correct fields of a record.",
        "erase": "Remove a record's text from the ledger, from reports and from Hindsight, for personal data.",
        "ask": "Ask memory a question across desks.",
        "count": "Count records, or add up their amounts, from the ledger.",
        "insights": "List Hindsight's own observations and mental models.",
        "promote": "Make a standing rule of one of Hindsight's observations.",
        "reflection": "Test whether the key allows reflection and observations, or switch them.",
    },
    "replay": {
        "replay": "Answer your own past cases with memory, with the ledger alone and with neither.",
    },
    "team": {
        "grant": "Give someone a role in a workspace, or take it away.",
        "team": "List who holds which role.",
        "bind": "Tie an address's roles to an account at the sign-in provider.",
        "accounts": "List the account that each address is tied to.",
    },
    "backups": {
        "backup": "Write every workspace to one file, while the product runs.",
        "restore": "Bring a backup into an empty home or an empty PostgreSQL ledger, and rebuild memory.",
    },
    "care": {
        "thresholds": "Show or change a desk's thresholds, the fund's mandate among them.",
        "reindex": "Empty the workspace's memory, and fill it again from the ledger.",
        "doctor": "Try each part, and name the mend.",
        "stop": "End the embedded memory server, which all workspaces share.",
    },
}
