"""Input size limits."""

MAX_FILE_BYTES = 256_000_000
MAX_ROWS = 2_000_000  # blank ones included: a spreadsheet may export a million of those
MAX_TEXT_CHARACTERS = 5_000_000
MAX_NESTING = 32
MAX_JSON_SEPARATORS = 20_000_000  # commas and opening brackets, which bound the parsed values' memory
MAX_SHEET_CELLS = 10_000_000  # empty ones included: the workbook library allocates the whole rectangle
