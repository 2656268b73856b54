//! Tables of figures, as Markdown.

use std::iter;

/// A name and its figures. A missing one leaves its cell empty.
pub fn line(
    name: &str,
    figures: impl Iterator<Item = Option<f64>>,
    decimals: usize,
) -> Vec<String> {
    let cells = figures.map(|figure| figure.map_or(String::new(), |x| format!("{x:.decimals$}")));
    iter::once(name.to_owned()).chain(cells).collect()
}

/// The first line holds the headings.
pub fn print_table(title: &str, table: &[Vec<String>]) {
    let width = |column: usize| table.iter().map(|line| line[column].len()).max().unwrap_or(0);
    let columns = 1..table[0].len();
    println!("\n### {title}\n");
    for (index, line) in table.iter().enumerate() {
        let cells = columns.clone().map(|column| format!(" {:>1$} |", line[column], width(column)));
        println!("| {:1$} |{2}", line[0], width(0), cells.collect::<String>());
        if index == 0 {
            let rules = columns.clone().map(|column| "-".repeat(width(column) + 1) + ":|");
            println!("|{}|{}", "-".repeat(width(0) + 2), rules.collect::<String>());
        }
    }
}
