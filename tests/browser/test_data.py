"""The sidebar and the Data page."""

import io

import openpyxl
from playwright.sync_api import expect

MESSY = (
    "Shop survey\n\nprice;town;sold\n"
    "1.200;Oslo;3\n2.400;oslo;5\n3.100;Bergen;9\n4.500;Bergen;10\n5.100;Oslo;14\n"
)


def cell(dashboard, text):
    """A cell of a data grid, which is a canvas with a table behind it for screen readers."""
    return dashboard.main.locator("td", has_text=text).first


def test_a_messy_file_is_explained_settled_and_kept_across_pages(dashboard):
    dashboard.open("data").upload("survey.csv", MESSY)
    expect(dashboard.main).to_contain_text("semicolons")
    expect(dashboard.main).to_contain_text("line 1")

    expect(dashboard.main.get_by_role("alert").first).to_contain_text("1.200")
    dashboard.press("1200")
    expect(cell(dashboard, "1200 to 5100")).to_be_attached()
    expect(cell(dashboard, "2 labels")).to_be_attached()

    dashboard.choose("Target", "price").go_to("Compare").go_to("Data")
    expect(dashboard.sidebar.get_by_role("combobox", name="Target")).to_have_value("price")
    expect(cell(dashboard, "1200 to 5100")).to_be_attached()


def test_a_bad_file_is_refused_and_leaves_the_work_in_place(dashboard):
    dashboard.open("data").upload("good.csv", "a,y\n1,2\n5,3\n3,9\n")
    dashboard.upload("paper.pdf", b"%PDF-1.7\n\x00\x01")
    expect(dashboard.main.get_by_role("alert")).to_contain_text("PDF")
    expect(dashboard.main.get_by_role("heading", name="good.csv")).to_be_visible()


def test_a_second_upload_replaces_the_first_and_waits_while_a_sample_is_open(dashboard):
    dashboard.open("data").upload("first.csv", "a,y\n1,2\n5,3\n3,9\n")
    dashboard.upload("second.csv", "b,c,z\n1,2,4\n5,3,4\n3,9,1\n8,8,7\n").choose("Target", "c")
    dashboard.choose("Data", "House prices").choose("Data", "second.csv")
    expect(dashboard.main.get_by_role("heading", name="second.csv")).to_be_visible()
    expect(dashboard.sidebar.get_by_role("combobox", name="Target")).to_have_value("c")


def test_another_sheet_and_pasted_cells(dashboard):
    workbook, saved = openpyxl.Workbook(), io.BytesIO()
    for sheet, top in ((workbook.active, 9), (workbook.create_sheet("Later"), 77)):
        for row in (["a", "y"], [1, 2], [5, 3], [3, top]):
            sheet.append(row)
    workbook.save(saved)
    dashboard.open("data").upload("book.xlsx", saved.getvalue()).choose("Sheet", "Later")
    expect(cell(dashboard, "2 to 77")).to_be_attached()

    dashboard.press("Paste cells")
    dashboard.page.get_by_label("Cells copied").fill("a\ty\n1\t2,5\n5\t3\n3\t8,25")
    dashboard.press("Use these cells")
    expect(cell(dashboard, "2.5 to 8.25")).to_be_attached()


def test_the_heat_map_draws_the_correlation(dashboard):
    dashboard.open("data").upload("line.csv", "a,y\n1,1\n3,5\n5,3\n")
    dashboard.page.get_by_role("tab", name="Correlations").click()
    expect(dashboard.main.locator(".heatmap-label")).to_have_text(["1.00", "0.50", "0.50", "1.00"])
