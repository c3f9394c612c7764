//! Naming a file that cannot be read, so that the user knows what to convert.

/// How each kind of file starts, and what it is.
const BINARY_KINDS: [(&[u8], &str); 16] = [
    (b"PAR1", "a Parquet file, which needs the feature `parquet` and must not be gzipped"),
    (b"PK\x03\x04", "a zip archive, a workbook or a NumPy archive"),
    (b"\xd0\xcf\x11\xe0", "an old Excel workbook"),
    (b"\x89HDF", "an HDF5 or NetCDF file"),
    (b"CDF\x01", "a NetCDF file"),
    (b"CDF\x02", "a NetCDF file"),
    (b"SQLite format", "an SQLite database"),
    (b"\x93NUMPY", "a NumPy array"),
    (b"ARROW1", "an Arrow or Feather file"),
    (b"MATLAB 5", "a MATLAB file"),
    (b"X\n\0\0", "an R data file"),
    (b"RDX", "an R data file"),
    (b"\x28\xb5\x2f\xfd", "packed with Zstandard"),
    (b"\xfd7zXZ", "packed with xz"),
    (b"BZh9", "packed with bzip2"),
    (b"%PDF", "a PDF document"),
];

/// Why a file that starts like this is no text, if it is none.
pub(super) fn binary_kind(head: &[u8]) -> Option<String> {
    let kind = match (BINARY_KINDS.iter().find(|(start, _)| head.starts_with(start)), head) {
        (Some((_, kind)), _) => kind,
        (_, [0x80, 2..=5, ..]) => "a Python pickle",
        _ if head.contains(&0) => "not text, or is UTF-16 without a byte-order mark",
        _ => return None,
    };
    Some(format!("is {kind}; save its data as CSV"))
}
