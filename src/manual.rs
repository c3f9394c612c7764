//! Compiles and runs the code in the README and the manual.

macro_rules! pages {
    ($($name:ident $path:literal)*) => {$(
        #[doc = include_str!(concat!("../", $path))]
        mod $name {}
    )*};
}

pages! {
    statistics "docs/statistics.md"
}
