//! Editor features on byte offsets.
