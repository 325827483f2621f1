//! Finds projects and loads every outside fact into the analysis.
