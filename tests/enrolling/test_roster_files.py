"""Reading a roster as people save it. No model and no Redis are needed."""

import io
import random
import zipfile
from datetime import datetime

import openpyxl
import pytest

from facecase.cases.records import last_day
from facecase.enrolling.roster.files import on_disk, uploaded
from facecase.enrolling.roster.report import RosterOptions
from facecase.enrolling.roster.rows import read_rows
from facecase.errors import Refused

PLAIN = 'ref,name,groups,photo\n007,Zoë O\'Neil,"staff, night",a.jpg\n12,José Müller,,b.jpg\n'
MEANT = [("007", "Zoë O'Neil", ("night", "staff"), "a.jpg"), ("12", "José Müller", (), "b.jpg")]


def read(content, **options):
    return read_rows(content.encode() if isinstance(content, str) else content, RosterOptions(**options))


def meaning(rows):
    return [(row.fields["ref"], row.fields["name"], row.fields["groups"], row.photo) for row in rows]


def saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        PLAIN.encode("cp1252"),
        PLAIN.replace("\n", "\r"),
        "sep=;\r\nStaff, January\r\n\r\nPhoto;NAME ; Ref;Groups\r\na.jpg;Zoë O'Neil;007;staff, night\r\n;;;\r\nb.jpg;José Müller;12\r\n",  # noqa: E501
        'REF\tFirst name\tLast name\tGroup\tPhoto\n="007"\tZoë\tO\'Neil\tstaff|night\ta.jpg\n12\tJosé\tMüller\t\tb.jpg',
        '"ref";"name";"groups";"photo"\n"007";"Zoë O\'Neil";"staff;night";"a.jpg"\n"12";"José\nMüller";"";"b.jpg"\n',
        PLAIN + PLAIN,
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(content):
    assert meaning(read(content)) == meaning(read(PLAIN)) == MEANT


def test_names_of_any_script_survive_the_choice_of_encoding():
    western = ["Zoë Åberg", "François", "José Ñúñez", "Søren Ærø", "Jürgen Weiß", "O’Neil", "Bob", "Þóra", "ÉMILE"]
    others = ["김민준", "李丽", "Ирина", "علی", "Łukasz Żak", "Nguyễn Thị", "Ada 👩"]
    rng = random.Random(1)
    for encoding, pool in [("utf-8", western + others), ("utf-8", western), ("cp1252", western)] * 100:
        names = rng.sample(pool, rng.randint(1, 6))
        text = "ref,name\n" + "".join(f"{ref},{name}\n" for ref, name in enumerate(names))
        assert [row.name for row in read(text.encode(encoding))] == names
    assert read("ref,name\n1,Ирина".encode("cp1251"), encoding="cp1251")[0].name == "Ирина"


def test_a_workbook_keeps_the_zeros_and_dates_that_it_shows():
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    tab = book.create_sheet("Staff")
    for row in (["January"], [], ["Badge", "Name", "Expires"], [7, "Ada", datetime(2999, 3, 4)], [12.0, "Bob"]):
        tab.append(row)
    tab["A4"].number_format = "000"
    ada, bob = read(saved(book), columns={"ref": "badge"})
    assert (ada.number, ada.ref, last_day(ada.fields["expires"]), bob.ref) == (4, "007", "2999-03-04", "12")
    book.copy_worksheet(tab)
    with pytest.raises(Refused, match="say which sheet"):
        read(saved(book), columns={"ref": "badge"})
    assert len(read(saved(book), columns={"ref": "badge"}, sheet="staff")) == 2


@pytest.mark.parametrize(
    ("dates", "first"),
    [
        (["2999-03-04"], "2999-03-04"),
        (["04.03.2999"], "2999-03-04"),
        (["4 Mar 2999"], "2999-03-04"),
        (["46843"], "2028-03-31"),
        (["04/03/2999", "31/03/2999"], "2999-03-04"),
        (["04/03/2999", "03/31/2999"], "2999-04-03"),
        (["04/03/2999"], "the day or the month"),
        (["March 2999"], "not a date"),
        (["9999-12-31"], None),
    ],
)
def test_a_date_is_never_guessed(dates, first):
    row = read("ref,name,expires\n" + "".join(f"{ref},A,{date}\n" for ref, date in enumerate(dates)))[0]
    if row.problem:
        assert first in row.problem
    else:
        assert (row.fields["expires"] and last_day(row.fields["expires"])) == first


def test_bad_rows_are_named_and_leave_the_others_alone():
    rows = read("ref,name\n1,Ada\n,Bob\n3,\n4,Lovelace, Ada\n5,Eve\n5,Eva\n1.23457E+11,Max\n8,\u3164\n")
    assert [row.number for row in rows if not row.problem] == [2]
    assert len(rows) == 8


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "empty"),
        (b"Badge,Who\n1,Ada", "Badge, Who"),
        (b'ref,name\n1,"Ada\n2,Bob\n', "line 2"),
        (b"ref,name,Name\n1,A,B", "two columns"),
        (b"\xd0\xcf\x11\xe0" + bytes(99), ".xls"),
        (b"PK\3\4 cut short", "cut short"),
        pytest.param(b"ref,name\n" + b"1,A\n" * 100_001, "100,000 rows", id="long"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused_whole(content, said):
    with pytest.raises(Refused, match=said):
        read(content)


@pytest.mark.parametrize("packed", [False, True])
def test_photos_are_found_as_windows_finds_them(tmp_path, packed):
    contents = {"hr/staff.csv": PLAIN, "hr/Photos/Zoe\u0308.JPG": "zoe", "hr/a/x.jpg": "a", "hr/b/x.jpg": "b"}
    with zipfile.ZipFile(upload := io.BytesIO(), "w") as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
        if not packed:
            archive.extractall(tmp_path)
    files = uploaded(upload) if packed else on_disk(tmp_path / "hr/staff.csv")
    assert files.content == PLAIN.encode()
    cells = ("photos\\zoë.jpg", "./Photos/ZOË", "B/x.jpg", "b/../a/x.jpg")
    assert list(map(files.photo, cells)) == [b"zoe", b"zoe", b"b", b"a"]
    for cell in ("x.jpg", "c/x.jpg", "a\0b"):
        with pytest.raises(Refused, match="such"):
            files.photo(cell)
