//! The wrangling language.
