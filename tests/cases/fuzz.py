"""Feeds the review and archive parsers damaged input, in a process whose memory is capped."""

import contextlib
import io
import resource
import sys
import zipfile

import psutil
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from facecase.archive.transfer import export_archive, import_archive
from facecase.cases.base import open_base
from facecase.errors import Refused
from facecase.reviews.records import Review, parse_review
from facecase.settings import Settings
from tests.support.drawn import drawn_case

seeded = settings(
    derandomize=True, deadline=None, database=None, max_examples=300, suppress_health_check=list(HealthCheck)
)
WORDS = [b"1", b"0", b"", b"undo", b"not", b"stranger", b"discard", b"1-1", b"9" * 5000, b"\xff", b"Ada"]
SPLICES = [b"\xff\xff\xff\x7f", b"\0\0\0\0", b"null", b"-1e999", b'"', b"[" * 5000, b"\\ud800", b"99"]
damages = st.lists(st.tuples(st.floats(0, 1), st.sampled_from(SPLICES) | st.binary(max_size=4)), max_size=3)


def damaged(content, damage):
    for share, splice in damage:
        place = int(share * len(content))
        content = content[:place] + splice + content[place + len(splice) :]
    return content


@seeded
@given(
    st.dictionaries(
        st.sampled_from([name.encode() for name in Review.__struct_fields__]) | st.binary(max_size=3),
        st.sampled_from(WORDS) | st.binary(),
        max_size=4,
    )
)
def fuzz_reviews(fields):
    with contextlib.suppress(Refused):
        review = parse_review(fields)
        assert review.verdict == "undo" or (review.event is None) != (review.image is None)


def fuzz_archives(base):
    base.add_case(drawn_case("Ada", 1))
    export_archive(base, whole := io.BytesIO())
    with zipfile.ZipFile(whole) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}

    @seeded
    @given(st.sampled_from([*files, "directory", "anywhere"]), damages)
    def fuzz(target, damage):
        with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, damaged(content, damage) if name == target else content)
        content = file.getvalue()
        start = {"directory": content.index(b"PK\1\2"), "anywhere": 0}.get(target, len(content))
        base.client.flushall()
        with contextlib.suppress(Refused):
            import_archive(
                base, io.BytesIO(content[:start] + damaged(content[start:], damage * (start < len(content))))
            )
        for person in base.people():
            assert all(base.crop(case.case_id).face().image.size for case in base.cases(person.person_id))
        assert not base.skipped

    fuzz()


if __name__ == "__main__":
    with open_base(Settings(data=sys.argv[1])) as opened:
        cap = psutil.Process().memory_info().vms + (300 << 20)
        resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
        fuzz_reviews()
        fuzz_archives(opened)
