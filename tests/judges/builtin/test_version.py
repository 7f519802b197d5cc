from judgeboard.judges.builtin.version import logic_digest


def test_a_version_changes_with_logic_and_not_with_comments_or_docstrings(tmp_path):
    def digest(code):
        (tmp_path / "rule.py").write_text(code)
        return logic_digest("gate", [tmp_path / "rule.py"])

    plain = digest("def limit():\n    return 5\n")
    assert digest('"""Why."""\n\n\ndef limit():\n    """What."""\n    return (5)  # How.\n') == plain
    assert digest("def limit():\n    return 6\n") != plain
