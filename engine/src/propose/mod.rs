//! Who proposes changes, and to which code.

pub mod drawing;
pub mod method_file;
pub mod patch_text;
pub mod subjects;
