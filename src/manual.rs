//! Compiles and runs the code in the README and the manual.

macro_rules! pages {
    ($($(#[$condition:meta])? $name:ident $path:literal)*) => {$(
        $(#[$condition])?
        #[doc = include_str!(concat!("../", $path))]
        mod $name {}
    )*};
}

pages! {
    baselines "docs/baselines.md"
    causes "docs/causes.md"
    checks "docs/checks.md"
    embedding "docs/embedding.md"
    #[cfg(feature = "bevy")] bevy "docs/bevy.md"
    #[cfg(feature = "ixa")] ixa "docs/ixa.md"
    #[cfg(feature = "krabmaga")] krabmaga "docs/krabmaga.md"
    gallery "docs/gallery.md"
    readme "README.md"
    sweeps "docs/sweeps.md"
    traits "docs/traits.md"
    tutorial "docs/tutorial.md"
    reports "docs/reports.md"
    statistics "docs/statistics.md"
}

#[cfg(feature = "import")]
pages! {
    importing "docs/importing.md"
}
