from playwright.sync_api import expect

from tests.support.browser import button, check_screen, opened
from tests.support.site import EILEEN, GRACE
from tests.support.stored import jpeg


def test_a_roster_is_shown_first_and_then_applied(browser, web, web_base, tmp_path):
    (tmp_path / "Fotos").mkdir()
    for name, file in ((GRACE, "Größe.JPG"), (EILEEN, "12.jpg")):
        (tmp_path / "Fotos" / file).write_bytes(jpeg(name))
    (tmp_path / "staff.csv").write_text(
        f"Badge;Name;Groups;Photo\n007;<b>{GRACE};navy;fotos\\größe.jpg\n12;{EILEEN};;12.jpg\n13;Bob;;no.jpg\n", "utf-8"
    )
    (tmp_path / "empty.csv").write_text("Badge;Name\n")
    with opened(browser, web, at="people") as page:
        page.get_by_role("link", name="Roster").click()
        page.get_by_label("Roster file").set_input_files(tmp_path / "staff.csv")
        page.get_by_label("Folder of photos").set_input_files(tmp_path / "Fotos")
        button(page, "Show the changes").click()
        expect(page.locator("main .problem")).to_contain_text("Badge, Name, Groups, Photo")
        page.get_by_text("Columns and options").click()
        page.get_by_label("Column for ref").fill("Badge")
        button(page, "Show the changes").click()
        expect(page.locator("main")).to_contain_text("2 added, 0 updated, 0 dropped, 0 unchanged, 1 row refused.")
        expect(page.locator(".entry").first).to_contain_text("row 4 · no.jpg: there is no such file")
        check_screen(page)
        assert web_base.people() == []

        button(page, "Apply").click()
        expect(page.get_by_text("The roster was applied")).to_be_visible()
        grace = web_base.find("007")
        assert (grace.name, grace.groups, web_base.case_counts([grace])) == (f"<b>{GRACE}", ("navy",), [1])

        page.get_by_label("Roster file").set_input_files(tmp_path / "empty.csv")
        button(page, "Show the changes").click()
        button(page, "Apply").click()
        button(page, "Drop them").click()
        expect(page.get_by_text("The roster was applied")).to_be_visible()
        assert web_base.find("007").unlisted
