from hypothesis import given
from hypothesis import strategies as st

from claimcut.data import Document, Question, content_hash, to_sample


@given(st.text(), st.lists(st.builds(Document, st.text(), st.text()), max_size=3), st.lists(st.text(), max_size=3))
def test_sample_hash_equals_content_hash_of_its_fields(text, documents, answers):
    sample = to_sample(Question("1", text, tuple(documents), tuple(answers)))
    assert sample.metadata["content_hash"] == content_hash(text, sample.metadata["documents"], answers)
