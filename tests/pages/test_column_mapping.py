from streamlit.testing.v1 import AppTest

ODD = b"doc,claim,ok\nFees apply.,Fees apply.,1\nFees apply.,It is free.,0"


def page():
    import streamlit as st

    from judgeboard.pages.components.column_mapping import choose_cases
    from judgeboard.storage.uploads import UserFile

    found = choose_cases(UserFile("odd.csv", st.session_state["content"]), "test", labelled=True)
    st.session_state["found"] = found and [(case.enquiry.draft, case.label) for case in found.cases]


def pick(app, title, option):
    next(box for box in app.selectbox if box.label.startswith(title)).select(option).run()


def test_columns_and_the_pass_label_are_chosen_for_each_file():
    app = AppTest.from_function(page, default_timeout=60)
    app.session_state["content"] = ODD
    app.run()
    assert "Say which one to use below." in str([one.proto for one in app.get("html")])
    for title, option in {"Source": "doc", "Draft": "claim", "Label": "ok"}.items():
        pick(app, title, option)
    assert app.session_state["found"] is None
    pick(app, "Which label", "1")
    assert app.session_state["found"] == [("Fees apply.", "pass"), ("It is free.", "fail")]
    app.session_state["content"] = b"context,answer,label\nA.,A.,1\nA.,B.,0"
    assert not app.run().exception
    assert app.session_state["found"] is None
