import pytest

from memtend.sources.formats.harness import project_of


@pytest.mark.parametrize("home", ["/home/ysolde", "/Users/ysolde/", r"C:\Users\ysolde"])
def test_a_home_directory_is_no_project(home):
    assert (project_of(home), project_of(f"{home}/billing")) == (None, "billing")
