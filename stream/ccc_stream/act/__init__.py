"""`ccc act`: brings each post on the forum to the state that its verdicts call for.

    topics → `intake` → `planning` → `delivery` → the forum, by `webhook` or `discourse`

Each step works from one SQLite file, so a kill at any point repeats work and loses none. The file
holds states and no history: what should be true of a post, and what the forum is known to have.
"""
