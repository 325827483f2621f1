//! A run: what is needed, where it runs, and publishing.
