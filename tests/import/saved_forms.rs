//! Files as people, Windows and spreadsheets save them.

use std::io::Write as _;

use simwarden::import::Decimal;

use super::*;

#[test]
fn every_saved_form_gives_the_same_runs() {
    let clean = walks(3, 6);
    let each_line = |change: &dyn Fn(&str) -> String| {
        String::from_iter(clean.lines().map(|line| change(line) + "\n"))
    };
    let utf16 = |unit: fn(u16) -> [u8; 2]| {
        Vec::from_iter(format!("\u{feff}{clean}").encode_utf16().flat_map(unit))
    };
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    packer.write_all(clean.as_bytes()).unwrap();
    let texts = [
        clean.replace(',', ";").replace('.', ","),
        clean.replace(',', "\t"),
        clean.replace(',', " "),
        clean.replace(',', " , "),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', "\n\n,,,\n  \n"),
        clean.replace('\n', ",\n"),
        clean.replacen("seed,step", "Seed , STEP", 1),
        clean.replace("\n1,0,", "\nseed,step,x,y\n1,0,"),
        clean.trim_end().to_owned(),
        format!("\u{feff}{clean}"),
        format!("sep=;\n{}", clean.replace(',', ";")),
        format!("Results, of the 5\" model\n\nExported,2024\n# a comment\n{clean}"),
        format!("Results,,,\n,,,\n{clean}"),
        each_line(&|line| format!("\"{}\"", line.replace(',', "\",\""))),
        each_line(&|line| format!("\"{}\"", line.replace(',', "\",\"").replace('.', ","))),
        each_line(&|line| format!("\"{line}\"")),
        each_line(&|line| Vec::from_iter(line.rsplit(',')).join(",")),
    ];
    let binary = [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), packer.finish().unwrap()];
    for bytes in texts.map(String::into_bytes).into_iter().chain(binary) {
        println!("{}", String::from_utf8_lossy(&bytes[..60]));
        assert_same_runs(&runs(bytes), &runs(&clean));
    }
}

#[test]
fn a_header_with_no_known_name_is_found_too() {
    for text in [
        ";Gini\n0;0,5\n1;0,25\n",
        "Report,\n\n,Gini\n0,0.5\n1,0.25\n",
        "Exported: today\n\tGini\n0\t0.5\n1\t0.25\n",
    ] {
        assert_mean(&read(text), "Gini", 2, 0.375);
    }
}

#[test]
fn a_comma_that_may_group_thousands_is_asked_about() {
    let text = "run;x\n1;1,250\n2;750\n";
    refused(text, &["line 2", "`1,250`", "--decimal"]);
    let with = |decimal, text| read_with(&Import::new().decimal(decimal), text).unwrap();
    assert_mean(&with(Decimal::Point, text), "x", 2, 1000.0);
    assert_mean(&with(Decimal::Comma, text), "x", 2, 375.625);
    let mixed = "run;x\n1;1.250\n2;0,5\n";
    refused(mixed, &["line 3", "--decimal"]);
    assert_mean(&with(Decimal::Comma, mixed), "x", 2, 625.25);
}

#[test]
fn missing_values_are_counted_and_truth_values_are_numbers() {
    let dataset = read("step,x,ok\n0,1,TRUE\n1,,false\n2,NA,True\n3,nan,true\n4,3,false\n");
    assert_mean(&dataset, "x", 2, 2.0);
    assert_mean(&dataset, "ok", 5, 0.6);
    assert_eq!(dataset.metrics[0].missing, 3);
}
