"""Creates files for the tests of this package."""

import openpyxl


def write_workbook(path, *sheets):
    """Write an xlsx file with a sheet for each list of rows, and return `path`."""
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path
