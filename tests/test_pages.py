"""Every page, with nothing, with one unscored session, with a caseload, and in every role."""

import pytest
from streamlit.testing.v1 import AppTest

from components.navigation import MENU
from tests.support.clinic import VIEWERS, fill_clinic
from tests.support.sessions import scripted
from workflows import bundled

PAGES = {name: right for pages in MENU.values() for name, _, right in pages}
TABS = {
    "heatmap": (
        "heatmap_tab",
        [
            "Sequences and own codes",
            "After a challenge",
            "Before a challenge",
            "Similar strategies",
        ],
    ),
    "importance": ("importance_tab", ["Negative reactions", "The next session"]),
    "drift": ("drift_tab", ["By client", "By counselor"]),
    "session": ("session_tab", ["Stages", "Symptoms", "Notes and goals"]),
    "patterns": ("term_tab", ["Patterns", "Goals", "Rubric", "Report"]),
    "sessions": ("search_for", ["sentences"]),
    "coding": ("coding_tab", ["Agreement (shows everyone's labels)", "Check a random sample"]),
    "practice": ("practice_tab", ["Test bench"]),
}


@pytest.fixture(autouse=True)
def readable_failures(monkeypatch):
    monkeypatch.setattr("data.logs.withhold_error_messages", lambda: None)


@pytest.fixture(autouse=True)
def no_search_for_components(monkeypatch):
    """Each AppTest would go through every installed package, and ours are in none."""
    monkeypatch.setattr(
        "streamlit.components.v2.component_manager.BidiComponentManager.discover_and_register_components",
        lambda *_, **__: None,
    )


def views_of(page, **query):
    """The page once for each of its tabs, through the real `main`."""
    key, tabs = TABS.get(page, ("", []))
    for tab in (None, *tabs):
        app = AppTest.from_string(
            "import streamlit as st, app, unittest.mock as mock\nfrom components import navigation\n"
            f"with mock.patch.object(navigation, 'current_page', lambda _: st.navigation([st.Page(navigation.script(x), default=x == {page!r}) for x in {list(PAGES)}])):\n"
            "    app.main()",
            default_timeout=120,
        )
        app.query_params.update(query)
        if tab:
            app.session_state[key] = tab
        assert len(app.run().exception) == 0, (page, tab)
        yield app


def everything_sent(app):
    return " ".join(str(node.proto) for node in app._tree if getattr(node, "proto", None))


@pytest.mark.parametrize(
    "page",
    [
        name
        for name, right in PAGES.items()
        if right in ("read", "analyse") and name not in ("add", "practice")
    ],
)
def test_with_no_sessions_a_page_gives_the_next_step(page):
    assert "no sessions yet" in next(views_of(page)).info[0].value


@pytest.mark.parametrize(
    "fill",
    [
        lambda w: w.add(scripted("IO | GI")),
        lambda w: w.add(scripted("GI | IO")),
        lambda w: bundled.open_sample(w, "zh"),
        bundled.load_demo,
    ],
)
def test_every_page_shows_without_an_error(workspace, fill):
    fill(workspace)
    for page in PAGES:
        for app in views_of(page):
            assert not app.error, page
            assert app.title or "<h1" in everything_sent(app), page


def test_invented_sessions_are_marked_and_stay_out_of_real_figures(workspace):
    bundled.load_demo(workspace)
    assert "Invented" in next(views_of("heatmap")).warning[0].value
    workspace.add(scripted("IN | EX"))
    app = next(views_of("heatmap"))
    assert not app.warning
    assert "After 1 of 1 challenge the" in everything_sent(app)
    bundled.remove_bundled(workspace)
    assert len(workspace.listing()) == 1


def test_filters_come_from_the_address_by_opaque_id(workspace):
    fill_clinic()
    app = next(views_of("corpus", counselor=workspace.opaque_id("ownmarker")))
    assert "Sessions: 2 of 4" in everything_sent(app)
    assert "marker" not in str(app.query_params)


@pytest.mark.parametrize(
    "query", [{"client": "0123456789"}, {"session": "gone"}, {"since": "3/4"}, {"invented": "1"}]
)
def test_a_link_to_something_unknown_shows_nobodys_figures(query):
    fill_clinic()
    app = next(views_of("corpus", **query))
    assert ("filter" in app.info[0].value, "Every act" in everything_sent(app)) == (True, False)
    assert {name: app.query_params[name] for name in query} == query


def test_a_date_that_rules_out_the_chosen_client_keeps_the_client(workspace):
    fill_clinic()
    app = next(views_of("corpus", client=workspace.opaque_id("ownmarker 0"), since="2026-03-02"))
    assert "Sessions: 0 of 4" in everything_sent(app)
    assert "ownmarker 0" in next(x.value for x in app.caption if "Sessions:" in x.value)


def test_a_cell_that_counts_more_pairs_than_it_lists_says_why(workspace):
    workspace.add(scripted("IN CF | DF SH"))
    app = next(views_of("heatmap"))
    app.selectbox("heatmap_direction").set_value("grouped").run()
    assert "The cell counts 4 pairs" in everything_sent(app)


@pytest.mark.parametrize("role", VIEWERS)
def test_no_page_or_deep_link_sends_a_role_more_than_it_may_see(role, monkeypatch):
    keys, viewer = fill_clinic(), VIEWERS[role]
    # Whatever the owner's visit has cached must not reach the next viewer.
    assert "othermarker" in "".join(
        everything_sent(app) for page in ("importance", "heatmap") for app in views_of(page)
    )
    monkeypatch.setattr("components.sign_in.is_configured", lambda: True)
    monkeypatch.setattr("components.sign_in._from_token", lambda: viewer)
    for page, right in PAGES.items():
        for whose in ("own", "other") if page in ("session", "coding") else ("other",):
            for app in views_of(page, s=keys[whose], session=keys[whose]):
                sent = everything_sent(app)
                assert "othermarker" not in sent, page
                if not viewer.may("read"):
                    # The list of people, where "add" also leads an administrator, names counselors.
                    lists_staff = viewer.may("manage") and page in ("administration", "add")
                    assert ("ownmarker " if lists_staff else "ownmarker") not in sent, page
                # The random sample is of the viewer's own sessions, whatever the address names.
                opens_one = page in ("session", "coding") and "More filters" not in sent
                is_refused = bool(right and not viewer.may(right)) or (
                    opens_one and whose == "other"
                )
                assert bool(app.error) == (is_refused and page != "add"), page
