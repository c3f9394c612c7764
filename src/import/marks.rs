//! Numbers that were written with marks on them: `np.float64(0.5)`, `1.2D+00`, `$1,886.46`, `45%`.

use super::cell::FileCell;
use super::roles::Decimal;

/// What a text turned out to hold.
pub(super) enum Unmarked<'a> {
    /// One number or several, and the wrapper or sign that they had. A column with two marks, as
    /// `Sick(3)` and `Well(3)`, or `$3` and `€3`, says more than its numbers do.
    Numbers(&'a str, Vec<FileCell>),
    /// A list of bare words, as NetLogo writes it.
    Words(Vec<&'a str>),
}

pub(super) fn unmark(text: &str, decimal: Option<Decimal>) -> Option<Unmarked<'_>> {
    let is_sign = |c: char| matches!(c, '$' | '%' | '¢'..='¥' | '\u{20a0}'..='\u{20cf}');
    if let Some(truth) = text.strip_prefix("np.").and_then(|rest| rest.strip_suffix('_')) {
        return Some(Unmarked::Numbers("", vec![FileCell::spelled(truth)?]));
    }
    if let Some(sign) = text.matches(is_sign).next() {
        let bare = text.replacen(sign, "", 1);
        // Accountants put a loss in parentheses.
        let loss = bare.trim().strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        let size =
            number(loss.unwrap_or(&bare).trim(), decimal)? / if sign == "%" { 100.0 } else { 1.0 };
        return Some(Unmarked::Numbers(
            sign,
            vec![FileCell::of(if loss.is_some() { -size } else { size })],
        ));
    }
    match text.ends_with([')', ']']) {
        true => unwrap(text),
        false => Some(Unmarked::Numbers("", vec![FileCell::of(number(text, decimal)?)])),
    }
}

/// The items of `tensor([1., 2.], grad_fn=<Sum>)`, `(np.int64(1), np.int64(2))` or `[sick well]`.
fn unwrap(text: &str) -> Option<Unmarked<'_>> {
    let wrapper = &text[..text.find(['(', '['])?];
    let is_name = |name: &str| name.chars().all(|c| c.is_alphanumeric() || "._".contains(c));
    let is_sequence = wrapper.is_empty()
        && if text.starts_with('[') {
            text.ends_with(']')
        } else {
            text.ends_with(')') && text.contains(',')
        };
    if !is_sequence && (wrapper.is_empty() || !is_name(wrapper) || !text.ends_with(')')) {
        return None;
    }
    let tokens = text.split(|c: char| c.is_whitespace() || ",)".contains(c));
    let tokens =
        tokens.filter(|token| !token.contains('=')).filter_map(|token| token.rsplit('(').next());
    let items: Vec<&str> = tokens
        .map(|item| item.trim_matches(['[', ']', '\'']))
        .filter(|item| !item.is_empty())
        .collect();
    let numbers: Vec<FileCell> = items.iter().filter_map(|item| FileCell::spelled(item)).collect();
    match numbers.len() {
        0 if is_sequence && text.starts_with('[') && !text.contains('=') => {
            Some(Unmarked::Words(items))
        }
        // NumPy's types are one mark, since a sum can change its type.
        count if count > 0 && count == items.len() => {
            Some(Unmarked::Numbers(if wrapper.starts_with("np.") { "" } else { wrapper }, numbers))
        }
        _ => None,
    }
}

/// A number with Fortran's or Julia's exponent, or with its thousands grouped beyond doubt.
fn number(text: &str, decimal: Option<Decimal>) -> Option<f64> {
    let size = text.trim_start_matches(['-', '+']);
    if !size.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        return None;
    }
    if text.contains('.') && text.contains(['D', 'd', 'f']) {
        return text.replacen(['D', 'd', 'f'], "e", 1).parse().ok();
    }
    let is_mark = |c: char| ".,'’ \u{a0}\u{202f}".contains(c);
    let (marks, pieces): (Vec<&str>, Vec<&str>) =
        (size.matches(is_mark).collect(), size.split(is_mark).collect());
    let may_group = (1..=3).contains(&pieces[0].len()) && !pieces[0].starts_with('0');
    let has_fraction = match (&marks[..], decimal) {
        ([","], None) if may_group && pieces[1].len() == 3 => return None,
        ([","], Some(Decimal::Point)) | (["."], Some(Decimal::Comma)) => false,
        ([only], _) => [".", ","].contains(only),
        ([first, .., last], _) => first != last && [".", ","].contains(last),
        ([], _) => false,
    };
    let (whole, fraction) = pieces.split_at(pieces.len() - usize::from(has_fraction));
    let is_grouped = may_group && whole[1..].iter().all(|group| group.len() == 3);
    let sign = &text[..text.len() - size.len()];
    (whole.len() == 1 || is_grouped)
        .then(|| format!("{sign}{}.{}", whole.concat(), fraction.concat()).parse().ok())?
}
