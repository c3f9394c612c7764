//! A stream's draws do not depend on the platform's mathematics library.

use simwarden::Stream;

use crate::project::Project;

/// The bits of the first 10,000 normal draws, folded together.
const DIGEST: u64 = 11_069_857_703_692_772_135;

#[test]
fn normal_draws_are_the_same_under_another_mathematics_library() {
    let test = r#"
        #[unsafe(no_mangle)] extern "C" fn log(_: f64) -> f64 { -1.0 }
        #[unsafe(no_mangle)] extern "C" fn cos(_: f64) -> f64 { 0.5 }

        #[test]
        fn draws() {
            let x = std::hint::black_box(3.0_f64);
            assert_eq!((x.ln(), x.cos()), (-1.0, 0.5), "the platform's functions are replaced");
            let mut stream = simwarden::Stream::new(1, "normal");
            let digest = (0..10_000).fold(0_u64, |all, _| all.rotate_left(7) ^ stream.normal().to_bits());
            println!("digest {digest}.");
        }
    "#;
    let ran = Project::new("portable", test).shell("cargo test -- --nocapture");
    ran.expect(true, &format!("digest {DIGEST}."));
}

#[test]
fn normal_draws_agree_with_the_platform_but_for_rounding() {
    let (mut stream, mut twin) = (Stream::new(1, "normal"), Stream::new(1, "normal"));
    for _ in 0..10_000 {
        let radius = (-2.0 * (1.0 - twin.uniform()).ln()).sqrt();
        let expected = radius * (std::f64::consts::TAU * twin.uniform()).cos();
        assert!((stream.normal() - expected).abs() <= 1e-15 * expected.abs());
    }
}
