//! Compiles and runs the code in the README and the manual.

macro_rules! pages {
    ($($name:ident $path:literal)*) => {$(
        #[doc = include_str!(concat!("../", $path))]
        mod $name {}
    )*};
}

pages! {
    gallery "docs/gallery.md"
    reports "docs/reports.md"
    statistics "docs/statistics.md"
}
