//! The rows and cells of a CSV file, as spreadsheets, NumPy and pandas write them.

use csv::StringRecord;

use crate::layout::Number;

/// What stands between the cells of a row.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Separator {
    Comma,
    /// What spreadsheets use where the comma is the decimal mark.
    Semicolon,
    Tab,
    /// What `numpy.savetxt` uses.
    Spaces,
}

/// A file whose rows all have the same number of cells.
#[derive(Debug)]
pub struct Sheet {
    text: String,
    separator: Separator,
    /// The first row, if it names the columns.
    pub header: Option<Row>,
    /// How many rows of numbers there are, and how many cells each has.
    pub height: usize,
    pub width: usize,
    has_decimal_commas: bool,
}

/// A row that is neither blank nor a comment.
#[derive(Debug)]
pub struct Row {
    pub line: usize,
    pub cells: StringRecord,
}

fn is_comment(line: &str) -> bool {
    // `sep=;` is a hint for Excel.
    line.starts_with('#') || line.starts_with("sep=")
}

impl Separator {
    fn of_line(line: &str) -> Self {
        // A quoted cell may hold any of them.
        let unquoted: String = line.split('"').step_by(2).collect();
        if unquoted.contains(';') {
            Self::Semicolon
        } else if unquoted.contains('\t') {
            Self::Tab
        } else if unquoted.contains(',') || !unquoted.trim().contains(' ') {
            Self::Comma
        } else {
            Self::Spaces
        }
    }

    fn byte(self) -> u8 {
        match self {
            Self::Comma => b',',
            Self::Semicolon => b';',
            Self::Tab => b'\t',
            Self::Spaces => b' ',
        }
    }
}

impl Sheet {
    /// `file_text` has `\n` for every line end.
    pub fn parse(file_text: &str) -> Result<Self, String> {
        // Comments become blank lines, so that the lines after them keep their numbers.
        let mut text = String::with_capacity(file_text.len());
        for line in file_text.lines() {
            if !is_comment(line.trim_start()) {
                text.push_str(line);
            }
            text.push('\n');
        }
        let first_line = text.lines().find(|line| !line.trim().is_empty());
        let separator = Separator::of_line(first_line.unwrap_or_default());
        let mut sheet = Self { text, separator, header: None, height: 0, width: 0, has_decimal_commas: false };

        let Some(first) = sheet.all_rows().next().transpose()? else {
            return Err("it has no rows".into());
        };
        sheet.width = first.cells.len();
        let mut height = 0;
        let mut has_commas = false;
        for row in sheet.all_rows() {
            let row = row?;
            if row.cells.len() != sheet.width {
                return Err(format!(
                    "line {} has {} cells, but line {} has {}; a title or a remark must start with `#`",
                    row.line,
                    row.cells.len(),
                    first.line,
                    sheet.width
                ));
            }
            height += 1;
            has_commas |= row.cells.iter().any(|cell| cell.contains(',') && parse(&cell.replace(',', ".")).is_some());
        }
        sheet.has_decimal_commas = has_commas && separator == Separator::Semicolon;

        // pandas leaves its first column unnamed, and may number the others.
        let is_header = first.cells[0].is_empty() || first.cells.iter().all(|cell| !looks_like_a_number(cell));
        sheet.height = height - usize::from(is_header);
        if sheet.height == 0 {
            return Err("it has no rows of numbers".into());
        }
        sheet.header = is_header.then_some(first);
        Ok(sheet)
    }

    /// The rows after the header.
    pub fn rows(&self) -> impl Iterator<Item = Result<Row, String>> {
        self.all_rows().skip(usize::from(self.header.is_some()))
    }

    fn all_rows(&self) -> impl Iterator<Item = Result<Row, String>> {
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).flexible(true).trim(csv::Trim::All).delimiter(self.separator.byte());
        let mut reader = builder.from_reader(self.text.as_bytes());
        std::iter::from_fn(move || {
            loop {
                let mut cells = StringRecord::new();
                match reader.read_record(&mut cells) {
                    Ok(true) => {}
                    Ok(false) => return None,
                    Err(error) => return Some(Err(error.to_string())),
                }
                let cells = self.without_padding(&cells);
                if !cells.is_empty() {
                    // The reader is now at the start of the next line.
                    return Some(Ok(Row { line: reader.position().line() as usize - 1, cells }));
                }
            }
        })
    }

    /// Drops the empty cells that a spreadsheet leaves at the end of a row, or that lie between spaces.
    fn without_padding(&self, cells: &StringRecord) -> StringRecord {
        if self.separator == Separator::Spaces {
            return cells.iter().filter(|cell| !cell.is_empty()).collect();
        }
        let padding = cells.iter().rev().take_while(|cell| cell.is_empty()).count();
        cells.iter().take(cells.len() - padding).collect()
    }

    /// The number in a cell.
    pub fn number(&self, row: &Row, column: usize) -> Result<Number, String> {
        let cell = &row.cells[column];
        let cause = if cell.is_empty() {
            "is empty".into()
        } else if self.has_decimal_commas && cell.contains('.') {
            format!("is `{cell}`, but the file has decimal commas; leave out the marks between thousands")
        } else if self.has_decimal_commas
            && let Some(number) = parse(&cell.replace(',', "."))
        {
            return Ok(number);
        } else if let Some(number) = parse(cell) {
            return Ok(number);
        } else {
            format!("is `{cell}`, which is not a plain number such as -1234.5")
        };
        Err(format!("{} {cause}", self.place(row, column)))
    }

    /// Where a cell is, for messages.
    pub fn place(&self, row: &Row, column: usize) -> String {
        match &self.header {
            Some(header) => format!("line {}, column `{}`", row.line, &header.cells[column]),
            None => format!("line {}, column {}", row.line, column + 1),
        }
    }
}

/// Also true of a number that is badly spelled, so that its row is refused and not taken for the header.
fn looks_like_a_number(cell: &str) -> bool {
    let has_only_digits = cell.contains(char::is_numeric) && !cell.contains(char::is_alphabetic);
    has_only_digits || parse(cell).is_some()
}

fn parse(cell: &str) -> Option<Number> {
    if let Ok(integer) = cell.parse() {
        Some(Number::Integer(integer))
    } else if let Ok(float) = cell.parse() {
        Some(Number::Float(float))
    } else {
        let truth: bool = cell.to_lowercase().parse().ok()?;
        Some(Number::Integer(truth.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbers(text: &str) -> Result<Vec<f64>, String> {
        let sheet = Sheet::parse(text)?;
        let mut numbers = Vec::new();
        for row in sheet.rows() {
            let row = row?;
            for column in 0..sheet.width {
                numbers.push(sheet.number(&row, column)?.to_f64());
            }
        }
        Ok(numbers)
    }

    #[test]
    fn every_dialect_gives_the_same_numbers() {
        for text in [
            "1.5,2\n-3,1",
            "x,y\n1.5,2\n-3,TRUE\n",
            "\"x; m\",\"y\"\n\"1.5\", 2\n\n-3 ,1,,\n,,\n",
            "sep=;\nx;y\n1,5;2\n-3;1\n",
            "x;y\n1.5;2\n-3;1\n",
            "x\ty\n1.5\t2\n-3\t1\n",
            "# made by \"savetxt\n  1.5e+00   2.0e+00\n -3.0e+00   1.0e+00\n",
        ] {
            assert_eq!(numbers(text), Ok(vec![1.5, 2.0, -3.0, 1.0]), "{text}");
        }
    }

    #[test]
    fn a_mistake_names_its_line_and_column() {
        for (text, message) in [
            ("# note\n\nx,y,z\n1,2,3\n\n\n4,,6\n", "line 7, column `y` is empty"),
            ("1,two\n", "line 1, column 2 is `two`, which is not"),
            ("Bodies\nx,y\n1,2\n", "line 2 has 2 cells, but line 1 has 1"),
            ("1,5;1.234\n", "line 1, column 2 is `1.234`, but the file has decimal commas"),
            ("\"1,234\"\n5\n", "line 1, column 1 is `1,234`, which is not"),
            ("x,y\n", "no rows of numbers"),
        ] {
            let error = numbers(text).unwrap_err();
            assert!(error.contains(message), "{text}: {error}");
        }
    }
}
