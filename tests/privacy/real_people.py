"""Hundreds of real faces, described once for all tests of forgetting and searching."""

import functools
import itertools
import time

from facecase.cases.base import NewCase
from facecase.host.parallel import in_order
from facecase.vision.finding import choose
from facecase.vision.labels import labelled_photos
from facecase.vision.photos import read_photo
from facecase.visits.journal import BestLook, Journal
from tests.support.stored import identity


@functools.cache
def real_looks(examiner, folder, count):
    """The first photos of a folder, as (person, look)."""

    def look(labelled):
        photo = read_photo(labelled[1])
        face = choose(examiner.faces(photo), photo, "central").face
        return labelled[0], BestLook(face, examiner.describe(face).description, examiner.method.key, None)

    found = in_order(look, itertools.islice(labelled_photos(folder), count))
    return [each for each in found if isinstance(each, tuple)]


def enrol_all(base, looks):
    cases = [NewCase(name, look.face, look.description, look.method_key) for name, look in looks]
    return [added.person for added in base.add_cases(cases)]


def visit_all(base, settings, looks):
    """Stores a nameless visit of each face, and returns who is in each track."""
    journal, tracks = Journal(base, settings), {}
    for name, look in looks:
        journal.append(event := identity(at=time.time()), look)
        tracks[event.track] = name
    return tracks
