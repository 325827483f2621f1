//! What a run or a preview found, as the editor reads it back.
