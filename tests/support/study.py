"""A two-condition study on two sites, in which PHQ-9 goes with negative reactions."""

from dataclasses import replace

from benchmarks.synthetic import World


def fill_study(workspace, clients=24):
    for n, session in enumerate(World(clients, 4, 12, negative_effect=-20).sessions(0)):
        client, visit = divmod(n, 4)
        variables = {
            "condition": ("CBT", "Waitlist")[client % 2],
            "site": ("north", "south")[client // 2 % 2],
            "session_number": visit + 1.0,
        }
        phq9 = 24 - session.score + n % 3
        workspace.add(replace(session, measures={"phq9": phq9}, variables=variables))
