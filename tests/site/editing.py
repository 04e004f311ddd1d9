"""A cell, exercise or example in a page, used as a reader uses it."""

from playwright.sync_api import expect

RUNNABLE = ".lpai-cell[data-role=runnable]"


class CodeBox:
    action = "Run"

    def __init__(self, box):
        self.box = box
        self.editor = box.locator(".cm-content")
        self.status = box.get_by_role("status")
        self.result = box.locator(".lpai-outcome")
        self.stale = box.get_by_text("Stale:")

    @classmethod
    def of_cell(cls, page, place):
        return cls(page.locator(RUNNABLE).nth(place))

    def press(self, name):
        self.box.get_by_role("button", name=name, exact=True).click()

    def write(self, source):
        self.press("Edit")
        self.editor.press("Control+a")
        self.editor.press("Delete")
        self.box.page.keyboard.insert_text(source)

    def run(self, source=None):
        if source is not None:
            self.write(source)
        self.press(self.action)
        expect(self.status).not_to_have_text("Running…")
        return self.result

    def expect_code(self, source):
        expect(self.editor.locator(".cm-line")).to_have_text(source.split("\n"))
