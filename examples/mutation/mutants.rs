//! The rule that makes mutants: every operator is swapped, and every constant is raised by 10%.

use proc_macro2::Span;
use serde::{Deserialize, Serialize};
use syn::spanned::Spanned;
use syn::visit::Visit;

/// Each operator of a pair replaces the other.
const SWAPS: [(&str, &str); 8] = [
    ("+", "-"),
    ("*", "/"),
    ("+=", "-="),
    ("*=", "/="),
    ("<", ">"),
    ("<=", ">="),
    ("==", "!="),
    ("&&", "||"),
];

/// A model's source with one change.
#[derive(Serialize, Deserialize)]
pub struct Mutant {
    /// The model's name and the mutant's number.
    pub name: String,
    /// The whole changed file.
    #[serde(skip)]
    pub source: String,
    /// The changed line, without its indent.
    pub line: String,
    /// Where the change is and what it is, such as `line 84, + to -`.
    pub change: String,
}

/// Every mutant of a model, in reading order.
pub fn of(model: &str, source: &str) -> syn::Result<Vec<Mutant>> {
    let mut finder = Finder { model, source, found: Vec::new() };
    finder.visit_file(&syn::parse_file(source)?);
    Ok(finder.found)
}

struct Finder<'a> {
    model: &'a str,
    source: &'a str,
    found: Vec<Mutant>,
}

impl Finder<'_> {
    fn replace(&mut self, span: Span, replacement: String) {
        let (mut source, number) = (self.source.to_owned(), span.start().line);
        source.replace_range(span.byte_range(), &replacement);
        let shown = if replacement.is_empty() { "nothing" } else { &replacement };
        self.found.push(Mutant {
            name: format!("{}_{:03}", self.model, self.found.len() + 1),
            line: source.lines().nth(number - 1).unwrap_or_default().trim().to_owned(),
            change: format!("line {number}, {} to {shown}", &self.source[span.byte_range()]),
            source,
        });
    }
}

impl Visit<'_> for Finder<'_> {
    fn visit_bin_op(&mut self, op: &syn::BinOp) {
        let text = &self.source[op.span().byte_range()];
        let mut both_ways = SWAPS.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
        if let Some((_, swapped)) = both_ways.find(|&(from, _)| from == text) {
            self.replace(op.span(), swapped.to_owned());
        }
    }

    fn visit_un_op(&mut self, op: &syn::UnOp) {
        if matches!(op, syn::UnOp::Neg(_) | syn::UnOp::Not(_)) {
            self.replace(op.span(), String::new());
        }
    }

    /// A tenth of zero is no change, and a whole number moves by at least one.
    fn visit_lit(&mut self, literal: &syn::Lit) {
        let raised = match literal {
            syn::Lit::Float(number) => (number.base10_parse::<f64>().ok())
                .filter(|&value| value != 0.0)
                .map(|value| format!("{:?}{}", (value * 1.1) as f32, number.suffix())),
            syn::Lit::Int(number) => (number.base10_parse::<u64>().ok())
                .filter(|&value| value != 0)
                .map(|value| format!("{}{}", value + ((value + 5) / 10).max(1), number.suffix())),
            _ => None,
        };
        if let Some(raised) = raised {
            self.replace(literal.span(), raised);
        }
    }
}

#[test]
fn each_operator_and_constant_gives_one_mutant() {
    let mutants = of("toy", "fn f(x: f64) -> bool {\n!(x * 0.5 < 0.0) && g(20, 1)\n}").unwrap();
    let lines: Vec<_> = mutants.iter().map(|mutant| mutant.line.as_str()).collect();
    let expected = [
        "(x * 0.5 < 0.0) && g(20, 1)",
        "!(x / 0.5 < 0.0) && g(20, 1)",
        "!(x * 0.55 < 0.0) && g(20, 1)",
        "!(x * 0.5 > 0.0) && g(20, 1)",
        "!(x * 0.5 < 0.0) || g(20, 1)",
        "!(x * 0.5 < 0.0) && g(22, 1)",
        "!(x * 0.5 < 0.0) && g(20, 2)",
    ];
    assert_eq!(lines, expected);
}
