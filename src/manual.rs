//! Compiles and runs the code in the README and the manual.

macro_rules! pages {
    ($($name:ident $path:literal)*) => {$(
        #[doc = include_str!(concat!("../", $path))]
        mod $name {}
    )*};
}

pages! {
    checks "docs/checks.md"
    gallery "docs/gallery.md"
    readme "README.md"
    sweeps "docs/sweeps.md"
    tutorial "docs/tutorial.md"
    reports "docs/reports.md"
    statistics "docs/statistics.md"
}

#[cfg(feature = "import")]
pages! {
    importing "docs/importing.md"
}
